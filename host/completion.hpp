// What a shell may offer for the word under the cursor.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "option_parser.hpp"
#include "registry.hpp"

namespace perfhost::host {

struct CompletionRequest {
  std::string command;  // Empty before one is typed.
  std::span<const Option> options;
  std::string previous_word;
  std::string word;
};

// Whole words that start with the request's, a line each.
std::string completions(const Registry& registry, const CompletionRequest& request);

}  // namespace perfhost::host
