#include "engine/symbols/kernel/kallsyms.hpp"

#include "support/saved_text.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::symbols {
namespace {

// The list gives no sizes. This bounds a symbol that no other follows closely.
constexpr std::uint32_t longest_function = 1 << 20;

// Memory that is reserved and not used costs nothing, but growing a table holds it twice.
constexpr std::size_t symbols_of_a_large_kernel = 400'000;

}  // namespace

Kallsyms::Kallsyms(const kernel::FileDescriptor& file) {
  kernel_.reserve(symbols_of_a_large_kernel);
  const auto add_line = [this](std::string_view line) { add(line); };
  std::string text;
  std::vector<char> buffer(64 << 10);
  while (const std::size_t count = file ? file.read(buffer) : 0) {
    text.append(buffer.data(), count);
    const std::size_t whole_lines = text.find_last_of("\r\n") + 1;
    for_each_saved_line({text.data(), whole_lines}, add_line);
    text.erase(0, whole_lines);
  }
  for_each_saved_line(text, add_line);
  kernel_.seal();
  for (auto& [name, table] : modules_) table.seal();
}

void Kallsyms::add(std::string_view text) {
  TextScanner line(text);
  const std::uint64_t address = line.number(16);
  const auto type = line.word();
  const auto name = line.word();
  if (address == 0 || type.size() != 1 || name.empty() || name.front() == '$' ||
      name.starts_with(".L") ||
      std::string_view("tTwWdDbB").find(type.front()) == std::string_view::npos) {
    return;
  }
  const auto binding = type == "W" || type == "w" ? Binding::weak
                       : type.front() < 'a'       ? Binding::global
                                                  : Binding::local;
  line.until('[');
  const auto module_name = line.until(']');
  auto& table = module_name.empty() ? kernel_ : modules_[std::string(module_name)];
  has_kernel_ = has_kernel_ || module_name.empty();
  table.add({address, table.keep(name), longest_function, binding, false});
  if (!module_name.empty() && (type == "t" || type == "T")) {
    auto& first = first_functions_.try_emplace(std::string(module_name), address).first->second;
    first = std::min(first, address);
  }
  if (name == "_text" || name == "_stext" || name == "_etext") landmarks_.emplace(name, address);
}

const SymbolTable* Kallsyms::module(const std::string& name) const {
  const auto found = modules_.find(name);
  return found != modules_.end() ? &found->second : nullptr;
}

std::uint64_t Kallsyms::module_start(const std::string& name) const {
  constexpr std::uint64_t smallest_page = 4096;
  const auto found = first_functions_.find(name);
  return found != first_functions_.end() ? found->second & ~(smallest_page - 1) : 0;
}

std::optional<Function> Kallsyms::function_in_any(std::uint64_t address) const {
  // A table's last symbol reaches into its neighbours, so the nearest one counts.
  auto nearest = find_function(kernel_, address, 0);
  for (const auto& [name, table] : modules_) {
    const auto found = find_function(table, address, 0);
    if (found && (!nearest || found->start > nearest->start)) nearest = found;
  }
  return nearest;
}

std::uint64_t Kallsyms::address_of(const std::string& name) const {
  const auto found = landmarks_.find(name);
  return found != landmarks_.end() ? found->second : 0;
}

}  // namespace perfhost::symbols
