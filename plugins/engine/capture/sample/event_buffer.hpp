#pragma once

#include <optional>
#include <vector>

#include "engine/capture/interpreters/listed_codes.hpp"
#include "engine/capture/sample/stack_pieces.hpp"
#include "engine/perfdata/event_index.hpp"
#include "perf/ring_buffer.hpp"

namespace perfhost::capture {

// A ring buffer and the counters that write to it. The kernel says how many records it lost, but
// not of what kind. This tells samples from the records of processes.
struct EventBuffer {
  std::vector<const kernel::Counter*> samplers;
  std::vector<const kernel::Counter*> trackers;
  bool trackers_count_losses = false;  // From Linux 6.0 on.
  std::optional<kernel::RingBuffer> ring;
  // Both are set if pieces of stacks come before its samples.
  std::optional<kernel::SampleLayout> piece_layout;
  ListedCodes* codes = nullptr;

  // Throws as RingBuffer does.
  void map(std::size_t pages, kernel::RingBuffer::Mode mode);
  void connect_writers() const;
  const kernel::Counter& owner() const { return *(samplers.empty() ? trackers : samplers).front(); }

  // Whether records are waiting. Later ones are left for the next mark.
  bool mark() { return ring && ring->mark(); }
  // Appends those, but for the first samples, as long as the optional `take` deals with them. If
  // some records of processes were lost, gives a time before the first.
  using Take = std::function<bool(kernel::Record sample, const StackPieces& pieces)>;
  std::optional<std::uint64_t> drain_into(std::string& records, const perfdata::EventIndex& events,
                                          const Take& take = {});

  std::uint64_t latest_time() const { return latest_time_; }  // Of all drained, if it has trackers.

  bool has_huge_samples() const { return has_huge_samples_; }  // As of the last drain.
  bool take_overflow() { return std::exchange(has_overflowed_, false); }

 private:
  std::uint64_t lost_by_trackers() const;
  void label_loss(char* record);
  bool take_piece(kernel::Record record, const perfdata::EventIndex& events);

  std::uint64_t last_time_ = 0;        // Of a record that was written while there was room for any.
  std::uint64_t known_losses_ = 0;     // Of the trackers,
  std::uint64_t labelled_losses_ = 0;  // and those of them that a LOST record has counted.
  std::uint64_t latest_time_ = 0;
  bool was_full_ = false;
  bool has_overflowed_ = false;
  bool has_huge_samples_ = false;
  StackPieces pieces_;  // During a drain.
  std::uint64_t thread_of_pieces_ = 0;
};

}  // namespace perfhost::capture
