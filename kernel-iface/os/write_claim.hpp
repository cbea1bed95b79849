#pragma once

#include "os/folder_entry.hpp"

namespace perfhost::kernel {

// Tells other processes that this one is writing a file, or is about to. It is on the name, which
// need not exist yet, and on the file there, whatever that is called later. The kernel ends it with
// the process, and a program that the process runs does not inherit it. A process may claim a file
// more than once.
class WriteClaim {
 public:
  // Throws if another process has a claim.
  explicit WriteClaim(const FolderEntry& entry);
  // The same, without making one.
  static void check(const FolderEntry& entry);
  // For the file that will take the name. It lasts while that is open, which must be for reading.
  static void extend_to(const FileDescriptor& file);

 private:
  FileDescriptor folder_;
  FileDescriptor file_;
};

}  // namespace perfhost::kernel
