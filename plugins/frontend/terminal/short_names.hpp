// What tells C++ and Rust functions apart is at the end of their names, which a cut would lose.
#pragma once

#include <cctype>

#include "frontend/terminal/styled_text.hpp"

namespace perfhost::terminal {

// "map<int, vector<int> >::at" becomes "map<…>::at". "operator<" and "<T as Trait>" stay.
inline std::string without_template_arguments(std::string_view name) {
  const auto takes_arguments = [](std::string_view before) {
    return !before.empty() && !before.ends_with("operator") &&
           (std::isalnum(static_cast<unsigned char>(before.back())) != 0 || before.back() == '_' ||
            before.back() == ')' || before.back() == ']');
  };
  std::string text;
  int depth = 0;
  for (std::size_t index = 0; index < name.size(); ++index) {
    const char letter = name[index];
    if (letter == '<' && (depth != 0 || takes_arguments(text))) {
      ++depth;
    } else if (depth == 0) {
      text += letter;
    } else if (letter == '>' && name[index - 1] != '-' && --depth == 0) {
      text += "<…>";
    }
  }
  return depth == 0 ? text : std::string(name);
}

// The same if the name is too wide, and then without as many outer scopes as it takes.
inline std::string shortened(std::string_view name, int width) {
  if (width_of(name) <= width) return std::string(name);
  auto text = without_template_arguments(name);
  // A lambda's parameters have scopes of their own.
  for (auto end = text.find("::"); width_of(text) > width && end < text.find('{');
       end = text.find("::")) {
    text.erase(0, end + 2);
  }
  return text;
}

}  // namespace perfhost::terminal
