#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace perfhost::host {

struct PluginRequests {
  std::vector<std::string> plugins;  // --plugin: files or names.
  std::vector<std::string> folders;  // --plugin-dir.
};

struct Candidate {
  std::filesystem::path path;
  std::string problem;  // Set if what the user asked for is not there.
};

// Every plugin file, once each, in order of precedence.
std::vector<Candidate> discover_plugins(const PluginRequests& requests);

}  // namespace perfhost::host
