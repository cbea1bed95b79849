// Views that know nothing of profiles.
#pragma once

#include "frontend/terminal/view.hpp"

namespace perfhost::terminal {

struct MenuItem {
  std::string text;
  std::function<void()> action;
};

struct Question {
  std::string label;
  std::string answer;  // To start from.
  std::function<void(const std::string&)> accept;
  std::vector<std::string> words;  // Listed, and completed by Tab, in a list with commas.
};

std::unique_ptr<View> make_menu(std::string title, std::vector<MenuItem> items);
std::unique_ptr<View> make_page(std::string title, std::vector<Line> lines);
std::unique_ptr<View> make_prompt(Question question);

// Breaks the text at blanks and newlines.
std::vector<Line> wrap(std::string_view text, int width);

}  // namespace perfhost::terminal
