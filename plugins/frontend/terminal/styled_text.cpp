#include "frontend/terminal/styled_text.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <clocale>
#include <cwchar>

#include "support/printable.hpp"

namespace perfhost::terminal {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

wchar_t take_character(std::string_view& text) {
  constexpr std::wstring_view drawn = L"│▏─┌┐└┘→←↑↓›…·";
  constexpr std::wstring_view in_ascii = L"||-++++><^v>~|";
  const char* next = text.data();
  const auto code = Utf8::decode(next, text.data() + text.size());
  text.remove_prefix(static_cast<std::size_t>(next - text.data()));
  const auto character = static_cast<wchar_t>(code);
  if (boost::locale::utf::is_valid_codepoint(code) && is_printable_character(code) &&
      wcwidth(character) >= 0)
    return character;
  const std::size_t index = drawn.find(character);
  return index != std::wstring_view::npos ? in_ascii[index] : L'?';
}

}  // namespace

void follow_locale() { std::setlocale(LC_CTYPE, ""); }

std::wstring to_characters(std::string_view utf8) {
  std::wstring characters;
  while (!utf8.empty()) characters += take_character(utf8);
  return characters;
}

std::string to_utf8(char32_t character) {
  std::string text;
  Utf8::encode(character, std::back_inserter(text));
  return text;
}

int width_of(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; }))
    return static_cast<int>(text.size());
  int width = 0;
  while (!text.empty()) width += wcwidth(take_character(text));
  return width;
}

int width_of(const Line& line) { return width_of(text_of(line)); }

std::string text_of(const Line& line) {
  std::string text;
  for (const auto& span : line) text += span.text;
  return text;
}

std::string fit(std::string_view text, int width) {
  if (const int own = width_of(text); own <= width) return std::string(text) + blanks(width - own);
  if (width <= 0) return {};
  auto rest = text;
  int used = 1;
  for (auto after = rest;; rest = after) {
    const int more = wcwidth(take_character(after));
    if (used + more > width) break;
    used += more;
  }
  return std::string(text.substr(0, text.size() - rest.size())) + "…" + blanks(width - used);
}

std::string pad_left(std::string_view text, int width) {
  return blanks(width - width_of(text)).append(text);
}

std::string blanks(int count) {
  return std::string(static_cast<std::size_t>(std::max(count, 0)), ' ');
}

std::string with_commas(std::uint64_t number) {
  auto text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3;) text.insert(end -= 3, ",");
  return text;
}

Style style_of_share(std::optional<double> percent) {
  const double share = percent.value_or(0);
  return share >= 5 ? Style::hot : share > 0.5 ? Style::warm : Style::plain;
}

}  // namespace perfhost::terminal
