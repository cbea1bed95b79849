#pragma once

#include <poll.h>

#include <map>

#include "capture/sampling_plan.hpp"
#include "kernel/ring_buffer.hpp"
#include "perfdata/metadata.hpp"

namespace perfhost::capture {

// The open events of a recording, and the ring buffer of each CPU.
class Sampler {
 public:
  Sampler(const kernel::Machine& machine, const SamplingRequest& request, const Target& target,
          const Warn& warn);

  // As the kernel took them, which may be less than was asked for.
  const std::vector<perfdata::Event>& events() const { return events_; }

  void enable() const;
  void disable() const;

  // Returns when a buffer is half full, when the other descriptor can be read, or on a timeout.
  void wait(int other_descriptor);
  bool has_live_threads() const { return !watched_.empty(); }

  // Valid until the next call.
  std::string_view drain();

 private:
  void open(const kernel::Machine& machine, PlannedEvent event, const Target& target);
  void map_buffers(const SamplingRequest& request);

  std::vector<perfdata::Event> events_;
  std::map<int, std::vector<kernel::Counter>> counters_;  // By CPU. The first owns the buffer.
  std::vector<kernel::RingBuffer> buffers_;
  std::vector<pollfd> watched_;
  std::string records_;
};

}  // namespace perfhost::capture
