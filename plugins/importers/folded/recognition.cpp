#include "recognition.hpp"

#include <algorithm>
#include <string>

#include "syntax.hpp"

namespace perfhost::folded {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t start_size = 64 << 10;

bool has_utf16_mark(std::string_view text) {
  return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
}

// Keeps enough of UTF-16 to judge its shape.
std::string narrowed(std::string_view text) {
  const std::size_t low = text[0] == '\xfe' || text[0] == '\0' ? 1 : 0;
  std::string narrow;
  for (std::size_t unit = has_utf16_mark(text) ? 2 : 0; unit + 1 < text.size(); unit += 2) {
    narrow += text[unit + 1 - low] == '\0' ? text[unit + low] : '?';
  }
  return narrow;
}

// Prose and source code have a blank or the line's end after a semicolon.
bool has_call(std::string_view stack) {
  for (std::size_t at = stack.find(';', 1); at != npos; at = stack.find(';', at + 1)) {
    if (at + 1 < stack.size() && stack[at + 1] != ' ' && stack[at + 1] != '\t') return true;
  }
  return false;
}

// Words with blanks between them are a name only with a signature, a scope or a place.
bool has_only_names(std::string_view stack) {
  bool result = true;
  for_each_frame(stack, [&](std::string_view frame) {
    const bool has_marks = frame.find_first_of("(<[") != npos || frame.find("::") != npos;
    result &= frame.find_first_of(" \t") == npos ? !frame.ends_with(':') && !is_number(frame)
                                                 : has_marks && frame.find(" = ") == npos;
  });
  return result;
}

// One deep stack can fill the start. Minified code is the other text with such lines.
bool begins_long_stack(std::string_view line) {
  return !line.starts_with('#') && std::ranges::count(line, ';') >= 16 && has_call(line) &&
         line.find('"') == npos && line.find("){") == npos && line.find(";}") == npos;
}

bool has_stacks(std::string_view text, bool may_go_on) {
  if (text.starts_with("#!")) return false;
  std::string_view unfinished;
  if (may_go_on) {
    unfinished = text.substr(text.find_last_of("\r\n") + 1);
    text.remove_suffix(unfinished.size());
  }
  std::size_t good = 0;
  std::size_t bad = 0;
  bool has_calls = false;
  bool has_prose = false;
  for_each_line(text, [&](std::string_view line) {
    const auto parts = line.find('\0') == npos ? split_line(line) : std::nullopt;
    if (!parts) {
      ++bad;
    } else if (!parts->stack.empty()) {
      ++good;
      has_calls |= has_call(parts->stack);
      has_prose |= !has_only_names(parts->stack);
    }
  });
  if (good + bad == 0) return unfinished.find('\0') == npos && begins_long_stack(unfinished);
  return has_calls ? good >= bad : bad == 0 && !has_prose;
}

}  // namespace

bool is_utf16(std::string_view text) {
  if (has_utf16_mark(text)) return true;
  const auto is_nul = [&](std::size_t position) { return text[position] == '\0'; };
  return text.size() >= 4 && is_nul(0) != is_nul(1) && is_nul(0) == is_nul(2) &&
         is_nul(1) == is_nul(3);
}

std::uint32_t recognise(std::string_view start) {
  const bool may_go_on = start.size() >= start_size;
  const bool is_likely =
      is_utf16(start) ? has_stacks(narrowed(start), may_go_on) : has_stacks(start, may_go_on);
  return is_likely ? PERFHOST_CONTENT_LIKELY : PERFHOST_CONTENT_FOREIGN;
}

}  // namespace perfhost::folded
