#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace perfhost::host {

struct PluginRequests {
  std::vector<std::string> plugins;      // --plugin: files, folders or names.
  std::vector<std::string> folders;      // --plugin-dir.
  std::filesystem::path bundled_folder;  // If empty, it is found from the executable.
};

struct Candidate {
  std::filesystem::path path;
  std::string problem;     // Set if it is not there, or not to be trusted.
  bool is_folder = false;  // Of tables, which a plugin reads.
  bool is_bundled = false;
};

// Every plugin file, once each, in order of precedence.
std::vector<Candidate> discover_plugins(const PluginRequests& requests);

}  // namespace perfhost::host
