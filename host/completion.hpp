// What a shell may offer for the word under the cursor.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "option_parser.hpp"
#include "registry.hpp"

namespace perfhost::host {

struct CompletionRequest {
  std::string command;  // Empty before one is typed.
  std::span<const Option> options;
  Order order = Order::options_first;
  std::string_view usage;              // Of the command's arguments.
  std::vector<std::string> arguments;  // Those before the word.
  std::string word;
};

// For the part of the word after its last = , { or +. The shell picks those that fit.
struct Offers {
  std::set<std::string> words;
  bool events = false;
};

// Throws UsageError if the arguments are wrong.
Offers offers_for(const Registry& registry, const CompletionRequest& request);

}  // namespace perfhost::host
