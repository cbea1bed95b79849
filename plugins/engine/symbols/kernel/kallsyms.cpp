#include "engine/symbols/kernel/kallsyms.hpp"

#include <optional>

#include "support/saved_text.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::symbols {
namespace {

// The list gives no sizes. This bounds a symbol that no other follows closely.
constexpr std::uint32_t longest_function = 1 << 20;

// Memory that is reserved and not used costs nothing, but growing a table holds it twice.
constexpr std::size_t symbols_of_a_large_kernel = 400'000;

struct Line {
  std::uint64_t address = 0;
  std::string_view type;
  std::string_view name;
  std::string_view module_name;
};

// Most lines are "ffffffff81000000 T name", and there are over a hundred thousand.
std::optional<Line> split_usual(std::string_view text) {
  constexpr std::size_t digits = 16;
  if (text.size() < digits + 4 || text[digits] != ' ' || text[digits + 2] != ' ')
    return std::nullopt;
  Line line{0, text.substr(digits + 1, 1), text.substr(digits + 3)};
  unsigned odd = 0;
  for (const char letter : text.substr(0, digits)) {
    const unsigned digit = static_cast<unsigned char>(letter);
    odd |= static_cast<unsigned>(digit - '0' > 9) & static_cast<unsigned>(digit - 'a' > 5);
    line.address = line.address << 4 | ((digit & 15) + 9 * (digit >> 6));
  }
  const bool is_one_word = line.name.find('\t') == text.npos && line.name.find(' ') == text.npos;
  return odd == 0 && is_one_word ? std::optional(line) : std::nullopt;
}

bool is_wanted(char type) {
  const auto letter = static_cast<char>(type | ' ');
  return letter == 't' || letter == 'w' || letter == 'd' || letter == 'b';
}

// A kernel that lists no variables still lists these, and each would name the data after it.
bool marks_section(char type, std::string_view name) {
  return (type | ' ') != 't' && (name.starts_with("__start_") || name.starts_with("__stop_"));
}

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
  auto [address, type, name, module_name] = split_usual(text).value_or(Line());
  if (name.empty()) {
    TextScanner line(text);
    address = line.number(16);
    type = line.word();
    name = line.word();
    line.until('[');
    module_name = line.until(']');
  }
  if (address == 0 || type.size() != 1 || name.empty() || name.front() == '$' ||
      name.starts_with(".L") || !is_wanted(type.front()) || marks_section(type.front(), name)) {
    return;
  }
  const auto binding = type[0] == 'W' || type[0] == 'w' ? Binding::weak
                       : type.front() < 'a'             ? Binding::global
                                                        : Binding::local;

  auto& table = module_name.empty() ? kernel_ : modules_[std::string(module_name)];
  has_kernel_ = has_kernel_ || module_name.empty();
  table.add({address, table.keep(name), longest_function, binding, false});
  if (!module_name.empty() && (type == "t" || type == "T")) {
    auto& first = first_functions_.try_emplace(std::string(module_name), address).first->second;
    first = std::min(first, address);
  }
  if (name.size() <= 6 && (name == "_text" || name == "_stext" || name == "_etext"))
    landmarks_.emplace(name, address);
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
