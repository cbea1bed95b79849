#pragma once

#include <poll.h>

#include <chrono>
#include <map>

#include "engine/capture/open/event_opener.hpp"
#include "engine/capture/sample/duplicate_filter.hpp"
#include "engine/capture/sample/event_buffer.hpp"
#include "engine/capture/sample/ring_groups.hpp"
#include "engine/capture/sample/round.hpp"
#include "engine/capture/sample/sampling_plan.hpp"
#include "engine/capture/sample/stack_copying.hpp"
#include "engine/capture/sample/tracked_processes.hpp"
#include "engine/capture/sample/unwinding_link.hpp"
#include "engine/perfdata/event_index.hpp"
#include "engine/perfdata/losses.hpp"

namespace perfhost::capture {

using perfdata::Losses;
class InterpreterWatch;

// The open events of a recording, and their ring buffers. The records of processes have buffers of
// their own if memory allows, so that no flood of samples costs a mapping.
class Sampler {
 public:
  // Adds to the target the threads that start meanwhile.
  Sampler(const kernel::Machine& machine, const SamplingRequest& request, Target& target,
          const Warn& warn);
  ~Sampler();

  // As the kernel took them, which may be less than was asked for.
  const std::vector<events::EventRequest>& requests() const { return requests_; }
  const std::vector<events::Event>& events() const { return events_; }  // As a recording has them.
  const perfdata::EventIndex& index() const { return index_; }
  const std::shared_ptr<UnwindingLink>& link() const { return link_; }
  std::vector<int> running_processes() { return processes_->running(); }
  bool covers(int pid) { return processes_->covers(pid); }

  // One of an event's counters, and the ring that it writes to.
  struct Writer {
    kernel::Site site;
    const kernel::Counter* counter;
    const kernel::RingBuffer* ring;
  };
  std::vector<Writer> writers_of(std::size_t event) const;  // Of an event whose ring is drained.

  // Enables all but those that start with the workload, or that are to wait.
  void start() const;
  // After that. A child that began since the events were opened has them, but its fork is untold.
  void adopt_descendants() const;
  // The event that tracks processes is never paused.
  void set_sampling(bool is_on) const;  // For any thread.
  void stop() const;

  // Returns when a buffer is half full, when one of `others` can be read, or on the timeout. False
  // if it is only for new mappings.
  bool wait(std::span<pollfd> others, std::chrono::milliseconds timeout);
  bool has_live_threads() const { return !watched_.empty(); }

  bool wakes_for_mappings() const { return !eager_descriptors_.empty(); }

  // Whether any buffer holds so much, or a quarter of its size.
  bool has_waiting(std::size_t bytes) const;

  // How many parts a round has.
  std::size_t part_count() const { return groups_->size(); }
  // A round is drained in two steps: what is tracked, and then the parts.
  void begin_round(Round& round);
  bool has_huge_samples() const { return groups_->has_huge_samples(); }
  void end_round(Round& round, const RingGroups::Shortcut& shortcut = {}) {
    groups_->drain_into(round, shortcut);
  }
  void drain_into(Round& round) {
    begin_round(round);
    end_round(round);
  }
  // Only the buffers that hold no samples.
  void drain_tracking_into(Round& round);
  // What the overwritten buffers have gained since the last time. Gives the time from which none
  // of them lacks a record, or 0 if none lacks any.
  std::uint64_t snapshot_into(std::string& records);
  // 0 where the kernel does not count them: before Linux 6.0.
  Losses losses() const;

 private:
  enum class Use : std::uint8_t { tracking, samples, overwritten };

  void open_plan(const kernel::Machine& machine, const SamplingRequest& request,
                 const Target& target, const Warn& warn);
  void open(const kernel::Machine& machine, const Target& target);
  void index_counters(bool may_sample_twice);
  void map_buffers(const kernel::Machine& machine, const SamplingRequest& request);
  bool try_buffers(std::size_t pages, std::size_t tracking_pages);
  void tell_of_setup(const Host& host) const;
  void add_waking_event();
  void connect_copier();
  void watch_interpreters(const kernel::Machine& machine, const Host& host, const Target& target);
  void adapt_stack_copies();
  void note_sampling(bool is_on) const;
  void group_buffers(const kernel::Machine& machine, const SamplingRequest& request);
  void drain_tracked(std::span<EventBuffer* const> buffers, std::string& records);
  void adopt_tracking(std::span<char> records);
  std::size_t sampled_count() const { return requests_.size() - 1; }

  kernel::RaisedFileLimit file_limit_;
  bool starts_paused_;
  bool hides_tracker_ = false;
  std::shared_ptr<UnwindingLink> link_ = std::make_shared<UnwindingLink>();
  std::unique_ptr<StackCopying> copying_;
  mutable std::mutex switch_mutex_;  // For which counters are enabled.
  std::vector<events::EventRequest> requests_;
  std::vector<OpenedEvent> opened_;
  std::vector<events::Event> events_;
  perfdata::EventIndex index_;
  std::map<std::pair<Use, int>, EventBuffer> buffers_;  // By use, and by CPU or else by thread.
  std::vector<pollfd> watched_;
  std::set<int> eager_descriptors_;  // Those of them that wake for mappings.
  DuplicateFilter duplicates_;
  std::vector<EventBuffer*> tracked_;  // Those for tracking alone come first.
  std::size_t tracking_count_ = 0;
  std::string last_tracked_;  // Only while samples may come twice.
  std::unique_ptr<RingGroups> groups_;
  std::unique_ptr<TrackedProcesses> processes_;
  std::unique_ptr<InterpreterWatch> interpreters_;  // Null unless stacks are unwound.
};

}  // namespace perfhost::capture
