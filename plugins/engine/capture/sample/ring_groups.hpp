#pragma once

#include "engine/base/executor.hpp"
#include "engine/capture/sample/drain_plan.hpp"
#include "engine/capture/sample/duplicate_filter.hpp"
#include "engine/capture/sample/event_buffer.hpp"
#include "engine/capture/sample/round.hpp"

namespace perfhost::capture {

// The buffers that hold only samples, in groups that are drained side by side.
class RingGroups {
 public:
  // There is a place for each buffer.
  RingGroups(const std::vector<EventBuffer*>& buffers, std::span<const BufferPlace> places,
             const perfdata::EventIndex& events, const DuplicateFilter& duplicates);

  std::size_t size() const { return groups_.size(); }

  // Notes how far the next drain goes.
  void mark();
  bool has_huge_samples() const;  // Most likely, among those.
  // Rewrites a sample where it lies, for that group's part. False if it must be copied instead.
  using Shortcut = std::function<bool(std::size_t group, kernel::Record sample,
                                      const StackPieces& pieces, std::string& out)>;
  // Appends to a part for each group.
  void drain_into(Round& round, const Shortcut& shortcut = {});
  // Takes the records of processes.
  void note_exits(std::string_view tracked);

 private:
  struct Group {
    std::vector<EventBuffer*> buffers;
    DuplicateFilter duplicates;  // A thread's two counters for one CPU write to one buffer.
    std::vector<std::vector<int>> drained_on;  // For each buffer.
  };

  const perfdata::EventIndex& events_;
  std::vector<Group> groups_;
  std::vector<std::size_t> busy_;  // Those that had records at the mark.
  Executor executor_{thread_count()};
};

}  // namespace perfhost::capture
