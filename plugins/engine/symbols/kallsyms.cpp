#include "symbols/kallsyms.hpp"

#include "kernel/text_scanner.hpp"

namespace perfhost::symbols {
namespace {

// The list gives no sizes. This bounds a symbol that no other follows closely.
constexpr std::uint64_t longest_function = 1 << 20;
constexpr std::size_t usual_line_length = 40;

}  // namespace

Kallsyms::Kallsyms(std::string text) : text_(std::move(text)) {
  kernel_.reserve(text_.size() / usual_line_length);
  for (kernel::TextScanner lines(text_); !lines.done();) {
    kernel::TextScanner line(lines.line());
    const std::uint64_t address = line.number(16);
    const auto type = line.until(' ');
    const auto name = line.until('\t');
    if (address == 0 || type.size() != 1 || name.empty() || name.front() == '$' ||
        std::string_view("tTwWdDbB").find(type.front()) == std::string_view::npos) {
      continue;
    }
    const auto binding = type == "W" || type == "w" ? Binding::weak
                         : type.front() < 'a'       ? Binding::global
                                                    : Binding::local;
    const std::uint64_t reach = address + std::min(longest_function, UINT64_MAX - address);
    line.until('[');
    const auto module_name = line.until(']');
    auto& table = module_name.empty() ? kernel_ : modules_[module_name];
    table.add({address, reach, name, binding, false});
    if (name == "_text" || name == "_stext" || name == "_etext") landmarks_.emplace(name, address);
  }
  kernel_.seal();
  for (auto& [name, table] : modules_) table.seal();
}

const SymbolTable* Kallsyms::module(std::string_view name) const {
  const auto found = modules_.find(name);
  return found != modules_.end() ? &found->second : nullptr;
}

std::uint64_t Kallsyms::landmark(std::string_view name) const {
  const auto found = landmarks_.find(name);
  return found != landmarks_.end() ? found->second : 0;
}

}  // namespace perfhost::symbols
