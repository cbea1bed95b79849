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
  std::vector<std::string> examples;
  std::string last_words;
};

// Only a whole page has the actions, the sort keys and the formats.
HelpPage program_help(const Registry& registry, std::span<const Option> options, bool is_whole);
HelpPage command_help(const Registry& registry, const Entry& entry, const perfhost_command& command,
                      std::span<const Option> options);
// For the topics "keys" and "formats". Empty for any other, and if a command has that name.
std::string list_of(const Registry& registry, const std::string& topic);

std::string as_text(const HelpPage& page);
std::string as_man_page(const HelpPage& page);

}  // namespace perfhost::host
