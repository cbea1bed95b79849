// What users write to say where a probe goes. The parsers throw UsageError.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perfhost::probes {

// FUNCTION[@FILE][+OFFSET|%return|:LINE|;PATTERN], FILE:LINE, FILE;PATTERN, 0xADDRESS, or
// %PROVIDER:MARKER.
struct Point {
  std::string text;
  std::string function;  // May be a glob.
  std::string file;
  std::optional<std::uint32_t> line;  // With a function, counted from its declaration.
  std::string line_pattern;
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> address;
  std::string provider;
  std::string marker;
  bool on_return = false;

  static Point parse(std::string_view text);
};

// [NAME=]EXPRESSION[:TYPE]
struct Argument {
  std::string text;
  std::string name;
  std::string expression;
  std::string type;

  bool is_variable_set() const { return expression == "$params" || expression == "$vars"; }
  // Whether it is in the kernel's own syntax, such as %di or $retval.
  bool is_raw() const;
};

// [[GROUP:]EVENT=]POINT [ARGUMENT...]
struct Request {
  std::string group;
  std::string event;
  Point point;
  std::vector<Argument> arguments;
  std::string text;

  static Request parse(std::string_view text);
};

// FUNCTION[@FILE][:FIRST[+COUNT|-LAST]] or FILE[:FIRST[+COUNT|-LAST]]
struct LineRange {
  std::string function;
  std::string file;
  std::uint32_t first = 0;
  std::optional<std::uint32_t> last;

  static LineRange parse(std::string_view text);
};

// Letters and digits, with one '_' for each run of anything else.
std::string identifier_from(std::string_view text);
constexpr std::size_t longest_event_name = 63;

}  // namespace perfhost::probes
