#include "syntax.hpp"

#include <algorithm>

namespace perfhost::folded {
namespace {

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

// async-profiler and FlameGraph's scripts end a name with the kind of its code, as in "read_[k]".
char take_kind(std::string_view& name) {
  constexpr std::size_t length = 4;
  if (name.size() <= length) return 0;
  const auto suffix = name.substr(name.size() - length);
  const bool is_kind = std::string_view("kjiw01").find(suffix[2]) != std::string_view::npos;
  if (!suffix.starts_with("_[") || !is_kind || !suffix.ends_with(']')) return 0;
  name.remove_suffix(length);
  return suffix[2];
}

// The bracket that the last character closes. Paths and names may have brackets of their own.
std::size_t opening_bracket(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t position = text.size(); position-- != 0;) {
    if (text[position] == ')') ++depth;
    if (text[position] == '(' && --depth == 0) return position;
  }
  return std::string_view::npos;
}

// py-spy writes "name (path:line)".
ImportedFunction parse_function(std::string_view text) {
  const std::size_t open = text.ends_with(')') ? opening_bracket(text) : std::string_view::npos;
  if (open == std::string_view::npos || open < 2 || text[open - 1] != ' ') return {text};
  const auto place = text.substr(open + 1, text.size() - open - 2);
  const std::size_t colon = place.rfind(':');
  if (colon == std::string_view::npos || colon == 0 || !is_number(place.substr(colon + 1)))
    return {text};
  return {text.substr(0, open - 1), place.substr(0, colon),
          TextScanner(place.substr(colon + 1)).number()};
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

bool is_number(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

std::optional<StackLine> split_line(std::string_view line) {
  const auto count = line.substr(line.find_last_of(" \t") + 1);
  const auto whole = count.substr(0, count.find('.'));
  const auto fraction = count.substr(whole.size());
  if (!is_number(whole) || (fraction.size() > 1 && !is_number(fraction.substr(1)))) {
    return std::nullopt;
  }
  return StackLine{trimmed(line.substr(0, line.size() - count.size())), whole, fraction};
}

Frame parse_frame(std::string_view text) {
  const bool in_kernel = take_kind(text) == 'k';
  return {parse_function(text), in_kernel};
}

}  // namespace perfhost::folded
