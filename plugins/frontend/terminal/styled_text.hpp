// Text as a terminal shows it. Widths are in columns, of which a character takes 0, 1 or 2.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perfhost::terminal {

enum class Style : std::uint8_t {
  plain,
  faint,
  strong,
  heading,
  bar,
  tab,
  selected,
  hot,
  warm,
  accent,
  source,
  problem,
  // The frames of a flame graph.
  program,
  library,
  kernel,
  generated,
  python,
  java,
  node,
  inlined,
  nameless,
  match
};

struct Span {
  std::string text;
  Style style = Style::plain;
  std::uint8_t shade = 0;  // Below shade_count. It keeps neighbouring frames apart.
};

constexpr std::uint8_t shade_count = 3;

using Line = std::vector<Span>;

// Call this before the rest. Until then, only ASCII can be shown.
void follow_locale();

// What the locale cannot show is replaced by the nearest thing that it can.
std::wstring to_characters(std::string_view utf8);
std::string to_utf8(char32_t character);

int width_of(std::string_view text);
int width_of(const Line& line);
std::string text_of(const Line& line);

// Pads on the right, or cuts and ends with an ellipsis.
std::string fit(std::string_view text, int width);
std::string pad_left(std::string_view text, int width);
std::string blanks(int count);
std::string with_commas(std::uint64_t number);

// perf's colours for a share.
Style style_of_share(std::optional<double> percent);

}  // namespace perfhost::terminal
