// The signals that end a command early, and how to leave nothing behind when one does.
#pragma once

#include <array>
#include <csignal>

#include "os/folder_entry.hpp"

namespace perfhost::kernel {

inline constexpr std::array interruptions = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};

// While this lives, they wait. That holds for a process whose other threads block them too.
class HeldInterruptions {
 public:
  HeldInterruptions();
  HeldInterruptions(const HeldInterruptions&) = delete;
  HeldInterruptions& operator=(const HeldInterruptions&) = delete;
  ~HeldInterruptions() { release(); }

  void release() const;

 private:
  sigset_t previous_mask_{};
};

// An unused, hidden name. What has it is removed with this object, or by an interruption.
class TemporaryName {
 public:
  explicit TemporaryName(const FolderEntry& neighbour);
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName();

  const FolderEntry& entry() const { return entry_; }

 private:
  FolderEntry entry_;
};

}  // namespace perfhost::kernel
