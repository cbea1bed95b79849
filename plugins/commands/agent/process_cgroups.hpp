#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "system/machine.hpp"

namespace perfhost::agent {

bool samples_can_name_cgroups();  // Since Linux 5.7.

// Finds the cgroup that labels a sample. Its own is best, since that is right even for a process
// that is gone. But a wait names none, and in version 1 it is of a hierarchy that has no units of
// systemd. Then procfs is read as each program starts, and a child has its parent's until then.
class ProcessCgroups {
 public:
  ProcessCgroups(const kernel::Machine& machine, bool has_samples_without);

  // For the thread that drains the buffers.
  void play(std::string_view records);
  void note_running(int pid);
  void age();  // Forgets those that have not been noted or started since the last call.

  // For any thread. `sampled` may be empty.
  std::string find(int pid, std::string_view sampled);

 private:
  using Paths = std::unordered_map<int, std::string>;

  const std::string* known(int pid) const;
  std::string read(int pid, int parent = 0) const;

  const kernel::Machine& machine_;
  bool is_unified_;
  bool follows_processes_;
  std::mutex mutex_;
  Paths paths_;
  Paths older_paths_;
};

}  // namespace perfhost::agent
