// Where the perfconfig files are, and what they hold.
#pragma once

#include <string>
#include <vector>

namespace perfhost::perfconfig {

constexpr std::size_t size_limit = 1 << 20;

struct File {
  enum class Kind { system, user, named };

  Kind kind;
  std::string path;

  static File system();
  static File user();  // The path is empty if there is no home.

  // Empty if there is no such file. Throws if it cannot be read or trusted.
  std::string read() const;
};

// The one that PERF_CONFIG names, or else the system's and the user's. A later one wins.
std::vector<File> files_in_effect();

struct Entry {
  std::string name;
  std::string value;
  std::string origin;  // "PATH:LINE".
};

struct Contents {
  std::vector<Entry> entries;  // In the order of the lines, repeated names included.
  std::vector<std::string> problems;
};

Contents load(const std::vector<File>& files);

// Empty if the variable is not set.
std::string environment(const char* name);

}  // namespace perfhost::perfconfig
