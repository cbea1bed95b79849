#include "code_object.hpp"

#include <algorithm>
#include <bit>
#include <boost/locale/utf.hpp>
#include <cstring>
#include <perfhost/plugin.hpp>
#include <utility>

namespace perfhost::python {
namespace {

std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t width) {
  std::uint64_t number = 0;
  if (offset + width <= bytes.size()) std::memcpy(&number, bytes.data() + offset, width);
  return number;
}

// As UTF-8. Names and paths are always of the compact kind, whose characters follow the header.
std::optional<std::string> text_of_string(const Layout& layout, std::string_view object) {
  const std::uint64_t length = number_at(object, layout.size, 8);
  const std::uint64_t state =
      number_at(object, layout.string_state, 4) >> (layout.is_free_threaded ? 8 : 2);
  const std::size_t width = state & 7;
  const bool is_compact = (state & 8) != 0;
  const bool is_ascii = (state & 16) != 0;
  const std::size_t start = is_ascii ? layout.ascii_start : layout.wide_start;
  if (!is_compact || !std::has_single_bit(width) || length > object.size() ||
      start + length * width > object.size())
    return std::nullopt;
  std::string text;
  for (std::size_t index = 0; index < length; ++index) {
    const auto point = static_cast<std::uint32_t>(number_at(object, start + index * width, width));
    if (point >= 0xdc80 && point <= 0xdcff) {
      text += static_cast<char>(point);  // So Python holds a byte of a path that is not UTF-8.
    } else if (point == 0 || (is_ascii && point > 127) ||
               !boost::locale::utf::is_valid_codepoint(point)) {
      return std::nullopt;
    } else {
      boost::locale::utf::utf_traits<char>::encode(point, std::back_inserter(text));
    }
  }
  return text;
}

// Six bits a byte, and the lowest bit is the sign. The result wraps around, as lines do here.
std::uint32_t signed_number_in(std::string_view bytes) {
  std::uint32_t number = 0;
  for (unsigned shift = 0; const char byte : bytes.substr(0, 5)) {
    number |= static_cast<std::uint32_t>(byte & 63) << std::exchange(shift, shift + 6);
    if ((byte & 64) == 0) break;
  }
  return (number & 1) != 0 ? 0 - (number >> 1) : number >> 1;
}

}  // namespace

void CodeObject::add_range(std::uint32_t length, std::uint32_t line) {
  if (length == 0) return;
  if (ranges_.empty() || ranges_.back().line != line)
    ranges_.push_back({ranges_.empty() ? 0 : ranges_.back().end, line});
  ranges_.back().end += length;
}

// Until 3.9 a pair says how far it is to a line's start, and in 3.10 how long that line is.
// Instructions that belong to no line count as the last one's.
void CodeObject::read_pairs(std::string_view table, bool has_lengths) {
  constexpr int no_line = -128;
  std::uint32_t line = first_line;
  for (; table.size() >= 2; table.remove_prefix(2)) {
    const auto length = static_cast<std::uint8_t>(table[0]);
    const int step =
        static_cast<std::int8_t>(table[1]);  // NOLINT(*-signed-char-misuse): it is one.
    if (!has_lengths) add_range(length, line);
    if (!has_lengths || step != no_line) line += static_cast<std::uint32_t>(step);
    if (has_lengths) add_range(length, line);
  }
  if (!has_lengths) add_range(INT32_MAX, line);
}

// Only the first byte of an entry has its highest bit set. Then come its form and its length.
void CodeObject::read_locations(std::string_view table) {
  std::uint32_t line = first_line;
  for (std::size_t index = 0; index < table.size(); ++index) {
    const auto head = static_cast<std::uint8_t>(table[index]);
    if (head < 128) continue;
    const unsigned form = head >> 3 & 15;
    if (form == 11 || form == 12) line += form - 10;
    if (form == 13 || form == 14) line += signed_number_in(table.substr(index + 1));
    add_range(2 * ((head & 7U) + 1), line);
  }
}

std::optional<CodeObject> CodeObject::parse(const Layout& layout,
                                            const perfhost_listed_code& code) {
  auto name = text_of_string(layout, view(code.texts[name_text]));
  auto path = text_of_string(layout, view(code.texts[path_text]));
  if (!name || !path) return std::nullopt;
  CodeObject parsed;
  parsed.name = std::move(*name);
  parsed.path = std::move(*path);
  parsed.first_line = field_in<std::uint32_t>(code.words[first_line_word], layout.first_line);

  const auto object = view(code.texts[lines_text]);
  if (object.size() < layout.bytes_start) return parsed;
  const std::uint64_t size = number_at(object, layout.size, 8);
  const auto table = object.substr(layout.bytes_start, size);
  layout.minor >= 11 ? parsed.read_locations(table) : parsed.read_pairs(table, layout.minor == 10);
  if (table.size() != size && !parsed.ranges_.empty()) parsed.ranges_.pop_back();
  return parsed;
}

std::uint32_t CodeObject::line_of(const Layout& layout, const perfhost_listed_frame& frame) const {
  const std::uint64_t word = frame.words[instruction_word];
  const std::int64_t offset =
      layout.minor >= 11 ? static_cast<std::int64_t>(word - frame.code->address - layout.bytecode)
                         : std::int64_t{field_in<std::int32_t>(word, layout.instruction)} *
                               (layout.minor == 10 ? 2 : 1);
  if (offset < 0) return offset >= -2 ? first_line : 0;  // It has yet to start.
  const auto range = std::ranges::upper_bound(ranges_, offset, std::less(), &Range::end);
  return range != ranges_.end() && range->line <= INT32_MAX ? range->line : 0;
}

}  // namespace perfhost::python
