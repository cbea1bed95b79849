#pragma once

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <perfhost/table.hpp>
#include <string>

#include "support/printable.hpp"

namespace perfhost::text {

inline std::string& write_fixed(double value, std::string& buffer) {
  std::array<char, 320> digits;  // Enough for any double.
  char* end = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, 2).ptr;
  return buffer.assign(digits.data(), end);
}

inline std::string_view shown(std::string_view text, std::string& buffer) {
  if (is_printable_text(text)) return text;
  return buffer = printable(text);
}

// What people see in a cell. A number, or text that had to change, is written into `buffer`.
inline std::string_view cell_text(const Column& column, std::uint32_t row, std::string& buffer) {
  if (const auto label = column.label(row); !label.empty()) return shown(label, buffer);
  return column.visit(row, [&]<typename Value>(Value value) -> std::string_view {
    if constexpr (std::is_same_v<Value, std::string_view>) {
      return shown(value, buffer);
    } else if constexpr (std::is_same_v<Value, Percent>) {
      if (std::isnan(value.value)) return {};
      return write_fixed(value.value, buffer) += '%';
    } else if constexpr (std::is_same_v<Value, double>) {
      if (std::isnan(value)) return {};
      return write_fixed(value, buffer);
    } else {
      return buffer = fmt::to_string(value);
    }
  });
}

}  // namespace perfhost::text
