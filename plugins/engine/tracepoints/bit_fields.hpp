// A probe reads every bit field as unsigned, and a recording holds only names and types. So `probe`
// follows a signed one with a field for its sign bit, whose name gives the width.
#pragma once

#include <string>

#include "support/text_scanner.hpp"

namespace perfhost::tracepoints {

constexpr std::string_view sign_field_prefix = "__sign_of_";

// "__sign_of_3_bits". The planner numbers any that repeat.
inline std::string sign_field_name(std::uint64_t width) {
  return std::string(sign_field_prefix) + std::to_string(width) + "_bits";
}

// 0 for any other field.
inline std::uint64_t width_named_by(std::string_view field) {
  if (!field.starts_with(sign_field_prefix)) return 0;
  return TextScanner(field.substr(sign_field_prefix.size())).number();
}

}  // namespace perfhost::tracepoints
