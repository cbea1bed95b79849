#include "support/printable.hpp"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>
#include <cstdint>

namespace perfhost {
namespace {

namespace utf = boost::locale::utf;

bool is_plain(char byte) { return static_cast<unsigned char>(byte - ' ') <= '~' - ' '; }

std::size_t plain_length(std::string_view text) {
  constexpr std::size_t step = 16;  // A loop of fixed length becomes vector instructions.
  const auto are_plain = [text](std::size_t start) {
    unsigned char odd = 0;
    for (std::size_t index = 0; index < step; ++index) odd |= is_plain(text[start + index]) ? 0 : 1;
    return odd == 0;
  };
  std::size_t length = 0;
  while (length + step <= text.size() && are_plain(length)) length += step;
  // The last step may overlap the one before.
  if (text.size() > step && length + step > text.size() && are_plain(text.size() - step))
    return text.size();
  while (length < text.size() && is_plain(text[length])) ++length;
  return length;
}

struct Character {
  char32_t code;
  std::size_t length;
};

// A byte that starts no character counts as a NUL.
Character first_character(std::string_view text) {
  const char* end = text.data();
  const auto code = utf::utf_traits<char>::decode(end, text.data() + text.size());
  if (!utf::is_valid_codepoint(code)) return {0, 1};
  return {code, static_cast<std::size_t>(end - text.data())};
}

std::size_t printable_length(std::string_view text) {
  std::size_t length = 0;
  while ((length += plain_length(text.substr(length))) != text.size()) {
    const auto next = first_character(text.substr(length));
    if (!is_printable_character(next.code)) break;
    length += next.length;
  }
  return length;
}

std::string with_replacements(std::string_view text, auto replacement_for) {
  std::string shown;
  for (;;) {
    const std::size_t length = printable_length(text);
    shown += text.substr(0, length);
    if (length == text.size()) return shown;
    const auto odd = first_character(text.substr(length));
    shown += replacement_for(odd.code);
    text.remove_prefix(length + odd.length);
  }
}

bool is_layout(char32_t character) { return character == '\n' || character == '\t'; }

}  // namespace

bool is_printable_character(char32_t character) {
  const auto is_in = [&](char32_t first, char32_t last) {
    return character >= first && character <= last;
  };
  const bool is_control = character < ' ' || is_in(0x7f, 0x9f);
  const bool is_separator = is_in(0x2028, 0x2029);
  const bool is_bidi_control =
      character == 0x61c || is_in(0x200e, 0x200f) || is_in(0x202a, 0x202e) || is_in(0x2066, 0x2069);
  return !is_control && !is_separator && !is_bidi_control;
}

bool is_printable_text(std::string_view text) { return printable_length(text) == text.size(); }

std::string printable(std::string_view text) {
  return with_replacements(text, [](char32_t) { return '?'; });
}

std::string printable_lines(std::string_view text) {
  return with_replacements(
      text, [](char32_t odd) { return is_layout(odd) ? static_cast<char>(odd) : '?'; });
}

std::string printable_json(std::string json) {
  if (is_printable_text(json)) return json;
  return with_replacements(json, [](char32_t odd) {
    return is_layout(odd) ? std::string(1, static_cast<char>(odd))
                          : fmt::format("\\u{:04x}", static_cast<std::uint32_t>(odd));
  });
}

}  // namespace perfhost
