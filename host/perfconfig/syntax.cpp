#include "perfconfig/syntax.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <utility>

namespace perfhost::perfconfig {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

class Parser {
 public:
  explicit Parser(std::string_view text)
      : text_(text), position_(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0) {}

  Document parse() && {
    do {
      const int first_line = line_;
      try {
        read_line();
      } catch (const std::invalid_argument& error) {
        document_.wrong_lines.push_back({first_line, error.what()});
      }
    } while (next_line());
    return std::move(document_);
  }

 private:
  char peek() const { return position_ < text_.size() ? text_[position_] : '\n'; }
  bool at_line_end() const { return peek() == '\n' || peek() == '\r'; }
  bool at_content_end() const { return at_line_end() || peek() == '#' || peek() == ';'; }
  std::size_t line_end() const {
    return std::min(text_.find_first_of("\r\n", position_), text_.size());
  }

  bool take(char letter) {
    if (position_ == text_.size() || peek() != letter) return false;
    ++position_;
    return true;
  }

  std::string_view take_while(auto accepts) {
    const std::size_t start = position_;
    while (!at_line_end() && accepts(peek())) ++position_;
    return text_.substr(start, position_ - start);
  }

  bool next_line() {
    position_ = line_end();
    if (position_ == text_.size()) return false;
    take('\r');
    take('\n');
    ++line_;
    return true;
  }

  void read_line() {
    const auto indent = take_while(is_blank);
    if (take('[')) read_header();
    if (at_content_end() || place_ == Place::wrong_section) return;
    if (place_ == Place::top) throw std::invalid_argument("expected a [section] first");
    read_assignment();
    document_.sections.back().indent = indent;
    document_.sections.back().end = line_end();
  }

  void read_header() {
    place_ = Place::wrong_section;
    take_while(is_blank);
    std::string name(
        take_while([](char letter) { return is_name_letter(letter) || letter == '.'; }));
    take_while(is_blank);
    if (!name.empty() && take('"')) name += "." + read_subsection();
    take_while(is_blank);
    if (name.empty() || !take(']')) {
      throw std::invalid_argument("expected [section] or [section \"subsection\"]");
    }
    take_while(is_blank);
    document_.sections.push_back({.name = lower_case(name), .end = line_end()});
    place_ = Place::section;
  }

  std::string read_subsection() {
    std::string name;
    while (!take('"')) {
      take('\\');
      if (at_line_end()) throw std::invalid_argument("a quote is not closed");
      name += text_[position_++];
    }
    return name;
  }

  void read_assignment() {
    const auto key = take_while(is_name_letter);
    if (key.empty() || std::isalpha(static_cast<unsigned char>(key.front())) == 0) {
      throw std::invalid_argument("expected key = value");
    }
    const std::size_t key_end = position_;
    Assignment assignment{.name = document_.sections.back().name + "." + lower_case(key),
                          .line = line_,
                          .value_begin = key_end,
                          .value_end = key_end};
    try {
      take_while(is_blank);
      if (take('=')) {
        read_value(assignment);
      } else if (at_content_end()) {
        assignment.value = "true";
      } else {
        throw std::invalid_argument("expected = after '" + std::string(key) + "'");
      }
    } catch (const std::invalid_argument&) {
      document_.assignments.push_back({.name = assignment.name,
                                       .line = assignment.line,
                                       .is_wrong = true,
                                       .value_begin = key_end,
                                       .value_end = line_end()});
      throw;
    }
    document_.assignments.push_back(std::move(assignment));
  }

  void read_value(Assignment& assignment) {
    take_while(is_blank);
    assignment.has_equals = true;
    assignment.value_begin = assignment.value_end = position_;
    if (read_single_quoted(assignment)) return;
    auto& value = assignment.value;
    bool in_quotes = false;
    bool after_blank = false;
    while (in_quotes ? !at_line_end() : !at_content_end()) {
      const char letter = text_[position_++];
      if (is_blank(letter) && !in_quotes) {
        after_blank = true;
        continue;
      }
      if (letter == '\\' && at_line_end()) {
        next_line();
        continue;
      }
      if (std::exchange(after_blank, false) && !value.empty()) value += ' ';
      if (letter == '"') {
        in_quotes = !in_quotes;
      } else {
        value += letter == '\\' ? unescape(text_[position_++]) : letter;
      }
      assignment.value_end = position_;
    }
    if (in_quotes) throw std::invalid_argument("a quote is not closed");
  }

  // Only around a whole value, so that an apostrophe elsewhere stays one.
  bool read_single_quoted(Assignment& assignment) {
    if (!take('\'')) return false;
    const auto value = take_while([](char letter) { return letter != '\''; });
    const bool is_closed = take('\'');
    const std::size_t end = position_;
    take_while(is_blank);
    if (!is_closed || !at_content_end()) {
      position_ = assignment.value_begin;
      return false;
    }
    assignment.value = value;
    assignment.value_end = end;
    return true;
  }

  static char unescape(char letter) {
    const auto index = escape_letters.find(letter);
    if (index == std::string_view::npos) {
      throw std::invalid_argument(R"(a backslash goes only before n, t, b, " or \)");
    }
    return escaped_letters[index];
  }

  enum class Place { top, section, wrong_section };

  std::string_view text_;
  std::size_t position_;
  int line_ = 1;
  Place place_ = Place::top;
  Document document_;
};

}  // namespace

Document parse(std::string_view text) { return Parser(text).parse(); }

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '_';
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

}  // namespace perfhost::perfconfig
