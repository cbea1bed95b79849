#pragma once

#include <string>

#include "os/file_descriptor.hpp"

namespace perfhost::ftrace {

// How to take back the changes made to tracefs. It is a file, written before each change, so that
// another process can do that if this one is killed. Names are relative to tracefs.
class Journal {
 public:
  // Under /run where we may write there, and else in memory.
  explicit Journal(std::string root);

  // Undoes the journals that no process holds any more.
  static void recover(const std::string& root);

  // The one that the top-level buffer is to get. Should it later have another, it is not ours.
  void note_tracer(const std::string& tracer) const;
  void note_instance(const std::string& name) const;
  void note_setting(const std::string& name, const std::string& earlier_value) const;

  // The latest first. A tracer that keeps running must keep its filters, so this throws at the
  // first failure, and leaves the rest for another try.
  void undo() const;

 private:
  Journal(std::string root, std::string path, kernel::FileDescriptor file);

  std::string root_;
  std::string path_;             // Empty if it is in memory.
  kernel::FileDescriptor file_;  // Locked, until the last process that inherited it is gone.
};

// A process that undoes a journal when this one ends, even by SIGKILL.
class Guardian {
 public:
  explicit Guardian(const Journal& journal);
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  ~Guardian();  // Waits until it has done so.

 private:
  kernel::FileDescriptor lifeline_;
  int pid_ = -1;
};

}  // namespace perfhost::ftrace
