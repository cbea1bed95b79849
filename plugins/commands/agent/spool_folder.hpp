#pragma once

#include <string>
#include <vector>

#include "os/file_descriptor.hpp"

namespace perfhost::agent {

// The folder of a spool: this user's alone, and this process's for as long as it lives.
class SpoolFolder {
 public:
  // Makes it if it is not there. Throws if another user could write to it, or another agent has it.
  explicit SpoolFolder(std::string path);

  const std::string& path() const { return path_; }
  std::vector<std::string> names() const;  // Sorted.
  std::uint64_t size_of(const std::string& name) const;

  // These throw std::system_error. Even after a power cut, a file is there whole or not at all.
  std::string read(const std::string& name) const;
  void write(const std::string& name, std::string_view bytes) const;

  bool rename(const std::string& name, const std::string& new_name) const;
  void remove(const std::string& name) const;

 private:
  std::string path_;
  kernel::FileDescriptor folder_;
};

// In the user's folder of state, with one for each store.
std::string usual_spool_for(const std::string& store);

}  // namespace perfhost::agent
