#pragma once

#include <poll.h>

#include <map>

#include "capture/event_opener.hpp"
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
  const std::vector<events::EventRequest>& requests() const { return requests_; }
  const std::vector<perfdata::Event>& events() const { return events_; }

  // All but those that start with the workload.
  void enable() const;
  void disable() const;

  // Returns when a buffer is half full, when the other descriptor can be read, or on a timeout.
  void wait(int other_descriptor);
  bool has_live_threads() const { return !watched_.empty(); }

  // Both are valid until the next call. The second is for the end: it empties no buffer.
  std::string_view drain();
  std::string_view snapshot_overwritten();

 private:
  struct Buffer {
    std::vector<const kernel::Counter*> writers;  // The first owns it.
    std::optional<kernel::RingBuffer> ring;
  };

  void map_buffers(const SamplingRequest& request);

  kernel::RaisedFileLimit file_limit_;
  std::vector<events::EventRequest> requests_;
  std::vector<OpenedEvent> opened_;
  std::vector<perfdata::Event> events_;
  std::map<std::pair<kernel::RingBuffer::Mode, int>, Buffer> buffers_;  // And by CPU.
  std::vector<pollfd> watched_;
  std::string records_;
};

}  // namespace perfhost::capture
