#pragma once

#include <mutex>
#include <set>

#include "engine/capture/sample/existing_state.hpp"

namespace perfhost::capture {

// The processes that a recording covers: the target's, and all that those start. Any thread may
// ask.
class TrackedProcesses {
 public:
  TrackedProcesses(const kernel::Machine& machine, const Target& target);

  void play(kernel::Record record);
  std::vector<int> running();
  bool covers(int pid);      // It may have ended lately.
  void adopt_descendants();  // For those whose forks have left no record.

  // For a gap in the records of processes: takes back what was known of their mappings from `since`
  // on, and tells them again from procfs.
  std::string describe_gap(std::span<const events::Event> events, std::uint64_t since);

 private:
  const kernel::Machine& machine_;
  bool covers_all_;
  std::mutex mutex_;
  std::set<int> known_;
  std::size_t next_pruning_ = 4096;
};

}  // namespace perfhost::capture
