// The syntax of a perfconfig file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perfhost::perfconfig {

// What may follow a backslash, and what each stands for.
constexpr std::string_view escape_letters = "ntb\"\\";
constexpr std::string_view escaped_letters = "\n\t\b\"\\";

// Offsets count bytes from the start of the file.
struct Assignment {
  std::string name;  // "section.key", in lower case.
  std::string value;
  int line = 0;
  bool is_wrong = false;    // Then it has no value, and its span is all that follows the key.
  bool has_equals = false;  // Before the span.
  std::size_t value_begin = 0;
  std::size_t value_end = 0;
};

struct Section {
  std::string name;
  std::string indent = "\t";  // Of its last key.
  std::size_t end = 0;        // Of its last line that is no comment, before the line break.
};

struct WrongLine {
  int line = 0;
  std::string problem;
};

struct Document {
  std::vector<Section> sections;
  std::vector<Assignment> assignments;
  std::vector<WrongLine> wrong_lines;
};

// A wrong line costs only itself, and a wrong section header only its section.
Document parse(std::string_view text);

bool is_name_letter(char letter);
std::string lower_case(std::string_view text);

}  // namespace perfhost::perfconfig
