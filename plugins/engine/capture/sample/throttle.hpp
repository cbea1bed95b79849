#pragma once

#include <cstddef>
#include <cstdint>

namespace perfhost::capture {

// Holds back a workload that causes its own samples, so that none of them is lost.
class Throttle {
 public:
  virtual ~Throttle() = default;

  // Before the workload runs. `copy_bytes` is 0 where only the stack that is in use is copied.
  virtual void start(std::size_t buffer_bytes, std::uint32_t copy_bytes) = 0;
  // All that was in the buffers at the first call has left them by the second.
  virtual void begin_drain() = 0;
  virtual void end_drain() = 0;
};

}  // namespace perfhost::capture
