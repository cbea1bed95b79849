// A recording that is a folder, as `record --kcore` makes it: the file `data`, and `kcore_dir`.
#pragma once

#include <filesystem>

#include "system/machine.hpp"

namespace perfhost::capture {

// Frees a name for a new recording, if it or NAME.old is such a folder: a file cannot take the
// place of one. The earlier recording gets its name back unless a new one has taken it by the end.
class EarlierFolder {
 public:
  explicit EarlierFolder(const std::filesystem::path& path);
  EarlierFolder(const EarlierFolder&) = delete;
  EarlierFolder& operator=(const EarlierFolder&) = delete;
  ~EarlierFolder();

 private:
  std::filesystem::path path_;
  std::filesystem::path old_;
  std::filesystem::path oldest_;  // Where NAME.old waits to be removed. Empty if none does.
  bool has_moved_ = false;
};

// Turns a finished file into a folder that also holds the running kernel's code and symbols.
void add_kernel_copy(const kernel::Machine& machine, const std::filesystem::path& path);

}  // namespace perfhost::capture
