#pragma once

#include <poll.h>

#include <chrono>
#include <map>

#include "capture/duplicate_filter.hpp"
#include "capture/event_opener.hpp"
#include "capture/sampling_plan.hpp"
#include "kernel/ring_buffer.hpp"
#include "perfdata/metadata.hpp"

namespace perfhost::capture {

// The open events of a recording, and their ring buffers.
class Sampler {
 public:
  // Adds to the target the threads that start meanwhile.
  Sampler(const kernel::Machine& machine, const SamplingRequest& request, Target& target,
          const Warn& warn);

  // As the kernel took them, which may be less than was asked for.
  const std::vector<events::EventRequest>& requests() const { return requests_; }
  const std::vector<perfdata::Event>& events() const { return events_; }

  // One of an event's counters, and the ring that it writes to.
  struct Writer {
    kernel::Site site;
    const kernel::Counter* counter;
    const kernel::RingBuffer* ring;
  };
  std::vector<Writer> writers_of(std::size_t event) const;  // Of an event whose ring is drained.

  // Enables all but those that start with the workload, or that are to wait.
  void start() const;
  // A separate event that tracks processes is never paused.
  void set_sampling(bool is_on) const;
  void stop() const { disable_events(requests_, opened_); }

  // Returns when a buffer is half full, when one of `others` can be read, or on the timeout.
  void wait(std::span<pollfd> others, std::chrono::milliseconds timeout);
  bool has_live_threads() const { return !watched_.empty(); }

  void drain_into(std::string& records);
  // What the overwritten buffers have gained since the last time.
  void snapshot_into(std::string& records);
  // 0 where the kernel does not count them: before Linux 6.0.
  std::uint64_t lost_samples() const;

 private:
  struct Buffer {
    std::vector<const kernel::Counter*> writers;  // The first owns it.
    std::optional<kernel::RingBuffer> ring;
  };

  void open(const kernel::Machine& machine, const Target& target);
  void index_counters(bool may_sample_twice);
  void map_buffers(const SamplingRequest& request);
  std::size_t sampled_count() const;

  kernel::RaisedFileLimit file_limit_;
  bool starts_paused_;
  std::vector<events::EventRequest> requests_;
  std::vector<OpenedEvent> opened_;
  std::vector<perfdata::Event> events_;
  // By mode, and by CPU or else by thread.
  std::map<std::pair<kernel::RingBuffer::Mode, int>, Buffer> buffers_;
  std::vector<pollfd> watched_;
  DuplicateFilter duplicates_;
};

}  // namespace perfhost::capture
