#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace perfhost::symbols {

// Finds the source files that a runtime knows by a relative path, as "service.py" or
// "com/acme/Service.java". It looks in the current folder, beside the recording, and where the
// recorded command's arguments point.
class ScriptFinder {
 public:
  ScriptFinder() = default;
  ScriptFinder(const std::filesystem::path& recording, std::span<const std::string> command);

  // The path itself if it is not found, or if several modules of a project have such a file.
  std::string find(const std::string& path) const;

 private:
  std::vector<std::filesystem::path> homes_;  // Where the command may have run.
  std::vector<std::filesystem::path> arguments_;
};

}  // namespace perfhost::symbols
