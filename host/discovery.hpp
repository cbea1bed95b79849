#pragma once

#include <dirent.h>
#include <sys/stat.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace perfhost::host {

struct PluginRequests {
  std::vector<std::string> plugins;      // --plugin: files, folders or names.
  std::vector<std::string> folders;      // --plugin-dir.
  std::filesystem::path bundled_folder;  // If empty, it is found from the executable.
};

// Every start looks at every plugin, so the path is a plain string, and is walked but once.
struct Candidate {
  std::string path;
  std::string problem;     // Set if it is not there, or not to be trusted.
  bool is_folder = false;  // Of tables, which a plugin reads.
  bool is_bundled = false;
  std::shared_ptr<DIR> folder;  // Where it was found, if it was searched for.
  std::optional<struct stat> status;

  std::pair<int, const char*> place() const;  // The first two arguments of openat.
};

// Every plugin file, once each, in order of precedence.
std::vector<Candidate> discover_plugins(const PluginRequests& requests);

}  // namespace perfhost::host
