#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "discovery.hpp"

namespace perfhost::host {

struct Declaration {
  std::string interface_id;
  std::vector<std::string> names;  // The name, then its aliases.
  std::string summary;
  std::string selector;
};

// Reads what a plugin provides without running its code. Throws the cause if it cannot.
std::vector<Declaration> read_manifest(const Candidate& file);

}  // namespace perfhost::host
