#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "os/file_descriptor.hpp"

namespace perfhost::kernel {

// Where a write will land: a name in a folder that is held open. Each step of the path is opened
// from the one before, so nobody can redirect the write by changing the path after it is checked.
class FolderEntry {
 public:
  enum class LastLink { followed, kept };

  // Nothing need be there yet. Throws rather than follow a link that another user left: any such
  // link for root, and one in a folder such as /tmp for the others.
  FolderEntry(const std::filesystem::path& path, LastLink last_link);
  FolderEntry beside(const std::string& name) const;

  const FileDescriptor& folder() const { return *folder_; }
  const char* name() const { return name_.c_str(); }
  const std::string& path() const { return path_; }  // As it was given.

  // As /proc/self/fd/3 does: it stands for an open file, which may have no name to replace.
  bool is_in_procfs() const;
  // Whether that file is another user's, in a folder where anyone may leave one.
  bool is_planted(const struct stat& file) const;

  // Neither follows a link, outside procfs.
  std::optional<struct stat> status() const;
  FileDescriptor open(int flags, mode_t mode = 0) const;

  // Throws for errno.
  [[noreturn]] void fail() const;

 private:
  void enter(const char* name, int flags);
  std::optional<std::filesystem::path> link_target() const;

  std::shared_ptr<const FileDescriptor> folder_;
  std::string name_;
  std::string path_;
};

// The link in procfs by which an open file can be reached again.
std::string path_of_descriptor(const FileDescriptor& file);

}  // namespace perfhost::kernel
