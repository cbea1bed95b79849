#pragma once

#include <span>

#include "os/file_descriptor.hpp"
#include "system/probe_events.hpp"

namespace perfhost::calls {

// A group of probes and a folder. A process of its own removes both when this one is done with
// them, or is killed.
//
// The uprobe and kprobe PMUs would need no removing. But the kernel reads the probe's name again at
// each fork, from the memory of the process that forks, and fails that fork with EFAULT.
class Workspace {
 public:
  // The folder goes beside that file. Make this before any thread.
  Workspace(const kernel::Machine& machine, const std::string& beside);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  const std::string& folder() const { return folder_; }
  const std::string& group() const { return group_; }

  void add(std::span<const kernel::Probe> probes) const;

 private:
  [[noreturn]] void clean_up_after(int lifeline) const;

  kernel::FileDescriptor own_tracefs_;
  kernel::ProbeEvents events_;
  std::string group_;
  std::string folder_;
  kernel::FileDescriptor lifeline_;
  int cleaner_ = -1;
};

}  // namespace perfhost::calls
