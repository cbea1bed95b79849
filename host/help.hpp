#pragma once

#include <span>
#include <string>
#include <vector>

#include "option_parser.hpp"
#include "registry.hpp"

namespace perfhost::host {

// The help of the program or of a command, apart from how it is shown.
struct HelpPage {
  struct Section {
    std::string title;
    std::vector<std::pair<std::string, std::string>> meanings;  // Each after its term.
  };

  std::string name;  // As it is typed: "perfhost stat report".
  std::string arguments;
  std::string summary;
  std::vector<Section> sections;
  std::string last_words;
};

HelpPage program_help(const Registry& registry, std::span<const Option> options);
HelpPage command_help(const Entry& command, const char* arguments, std::span<const Option> options);

std::string as_text(const HelpPage& page);
std::string as_man_page(const HelpPage& page);

}  // namespace perfhost::host
