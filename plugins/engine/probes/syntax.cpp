#include "engine/probes/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/options.hpp>

namespace perfhost::probes {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view blanks = " \t\n";

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// The length of the C++ operator's name that starts there, or 0. What follows the signs tells
// "operator++" from "operator+" at "+4", and from a C function "operator" with "%return".
std::size_t operator_length(std::string_view text, std::size_t start) {
  constexpr std::string_view keyword = "operator";
  if (!text.substr(start).starts_with(keyword) || (start != 0 && is_word_letter(text[start - 1])))
    return 0;
  const auto rest = text.substr(start + keyword.size());
  for (auto signs = std::min(rest.find_first_not_of("+-*/%^&|!=<>"), rest.size()); signs != 0;
       --signs) {
    const auto after = rest.substr(signs);
    if (after.empty() || after.find_first_of(" \t\n@+:;<") == 0 || after.starts_with("%return"))
      return keyword.size() + signs;
  }
  return 0;
}

// The first of these characters that is not escaped, half of a "::" or in an operator's name.
std::size_t find_mark(std::string_view text, std::string_view marks) {
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] == '\\' || text.substr(index).starts_with("::")) {
      ++index;
    } else if (const auto length = operator_length(text, index)) {
      index += length - 1;
    } else if (marks.find(text[index]) != npos) {
      return index;
    }
  }
  return npos;
}

// Takes the text up to the next mark from `rest`.
std::string_view take_until(std::string_view& rest, std::string_view marks) {
  const auto piece = rest.substr(0, find_mark(rest, marks));
  rest.remove_prefix(piece.size());
  return piece;
}

bool take(std::string_view& rest, std::string_view start) {
  if (!rest.starts_with(start)) return false;
  rest.remove_prefix(start.size());
  return true;
}

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] == '\\' && index + 1 < text.size()) ++index;
    plain += text[index];
  }
  return plain;
}

std::uint64_t parse_offset(std::string_view text) {
  if (!take(text, "0x")) return parse_number<std::uint64_t>(text);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, 16);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw UsageError(fmt::format("expected a number, not '0x{}'", text));
  }
  return number;
}

std::string checked_name(std::string_view name) {
  if (name.empty() || name.size() > longest_event_name ||
      std::isdigit(static_cast<unsigned char>(name.front())) != 0 ||
      !std::ranges::all_of(name, is_word_letter)) {
    throw UsageError(fmt::format("the name '{}' is not a C identifier of at most {} characters",
                                 name, longest_event_name));
  }
  return std::string(name);
}

// As in perf, a dot tells a file from a function.
bool looks_like_file(std::string_view name) { return find_mark(name, "./") != npos; }

Point parse_marker(std::string_view text) {
  Point point{.text = std::string(text)};
  take(text, "%");
  take(text, "sdt_");
  const auto colon = text.find(':');
  point.provider = colon != npos ? text.substr(0, colon) : "*";
  point.marker = text.substr(colon + 1);
  if (point.marker.empty()) throw UsageError("expected %PROVIDER:MARKER");
  return point;
}

bool names_marker(std::string_view text) {
  const auto colon = find_mark(text, ":");
  return text.starts_with('%') ||
         (text.starts_with("sdt_") && colon != npos &&
          text.find_first_not_of("0123456789", colon + 1) != npos && find_mark(text, "@") == npos);
}

Argument parse_argument(std::string_view text) {
  Argument argument{.text = std::string(text)};
  if (const auto equals = find_mark(text, "=\""); equals != npos && text[equals] == '=') {
    argument.name = checked_name(text.substr(0, equals));
    text.remove_prefix(equals + 1);
  }
  argument.expression = take_until(text, ":");
  if (take(text, ":")) argument.type = text;
  if (argument.expression.empty()) {
    throw UsageError(fmt::format("expected [NAME=]VARIABLE[:TYPE], not '{}'", argument.text));
  }
  return argument;
}

}  // namespace

Point Point::parse(std::string_view text) {
  if (names_marker(text)) return parse_marker(text);
  constexpr std::string_view marks = "@+%:;";
  Point point{.text = std::string(text)};
  const auto name = take_until(text, marks);
  if (name.starts_with("0x")) {
    point.address = parse_offset(name);
  } else if (looks_like_file(name) && (text.starts_with(':') || text.starts_with(';')) &&
             find_mark(text, "@") == npos) {
    point.file = unescaped(name);
  } else {
    point.function = unescaped(name);
  }
  while (!text.empty()) {
    const char mark = text.front();
    text.remove_prefix(1);
    // A pattern takes all the rest, and a file's name may hold a '+'.
    const auto value = take_until(text, mark == ';' ? "" : marks);
    if (mark == '@') point.file = unescaped(value);
    if (mark == '+') point.offset = parse_offset(value);
    if (mark == ':') point.line = parse_number<std::uint32_t>(value);
    if (mark == ';') point.line_pattern = value;
    if (mark == '%') point.on_return = true;
    if (value.empty() || (mark == '%' && value != "return")) {
      throw UsageError(fmt::format("'{}' has a stray '{}{}'", point.text, mark, value));
    }
  }
  const bool names_lines = point.line || !point.line_pattern.empty();
  if (std::ranges::count(std::array{point.offset != 0, point.line.has_value(),
                                    !point.line_pattern.empty(), point.on_return},
                         true) > 1) {
    throw UsageError("only one of +OFFSET, :LINE, ;PATTERN and %return can be given");
  }
  if (point.address ? names_lines || !point.file.empty()
                    : point.function.empty() && (point.file.empty() || !names_lines)) {
    throw UsageError(
        fmt::format("expected a function, FILE:LINE or an address, not '{}'", point.text));
  }
  return point;
}

bool Argument::is_raw() const {
  return !is_variable_set() && std::string_view("%$@+-\\").find(expression.front()) != npos;
}

Request Request::parse(std::string_view text) {
  const auto next_word = [&] {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return take_until(text, blanks);
  };
  Request request{.text = std::string(text)};
  auto head = next_word();
  if (const auto equals = find_mark(head, "=;"); equals != npos && head[equals] == '=') {
    const auto name = head.substr(0, equals);
    const auto colon = name.find(':');
    if (colon != npos) request.group = checked_name(name.substr(0, colon));
    request.event = checked_name(name.substr(colon + 1));
    head.remove_prefix(equals + 1);
  }
  request.point = Point::parse(head);
  for (auto word = next_word(); !word.empty(); word = next_word()) {
    request.arguments.push_back(parse_argument(word));
    if (request.point.on_return && !request.arguments.back().is_raw()) {
      throw UsageError(
          fmt::format("'{}' is gone when the function has returned: use $retval", word));
    }
  }
  return request;
}

LineRange LineRange::parse(std::string_view text) {
  LineRange range;
  const auto name = take_until(text, "@:");
  (looks_like_file(name) && !text.starts_with('@') ? range.file : range.function) = unescaped(name);
  if (take(text, "@")) range.file = unescaped(take_until(text, ":"));
  if (range.function.empty() && range.file.empty()) throw UsageError("expected a function or file");
  if (!take(text, ":")) return range;
  range.first = parse_number<std::uint32_t>(take_until(text, "+-"));
  if (take(text, "+")) {
    range.last = range.first + parse_number<std::uint32_t>(text) - 1;
  } else if (take(text, "-")) {
    range.last = parse_number<std::uint32_t>(text);
  }
  if (range.last && *range.last < range.first) throw UsageError("the lines end before they start");
  return range;
}

std::string identifier_from(std::string_view text) {
  std::string name;
  bool is_after_gap = false;
  for (const char letter : text) {
    if (is_word_letter(letter)) name.append(is_after_gap && !name.empty() ? "_" : "") += letter;
    is_after_gap = !is_word_letter(letter);
  }
  return name.empty() || std::isdigit(name.front()) != 0 ? "_" + name : name;
}

}  // namespace perfhost::probes
