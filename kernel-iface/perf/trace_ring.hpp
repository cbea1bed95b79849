#pragma once

#include <string>

#include "perf/ring_buffer.hpp"

namespace perfhost::kernel {

// The AUX area of a ring buffer, which a PMU fills with its trace.
class TraceRing {
 public:
  struct Data {
    std::uint64_t offset = 0;  // In all that the PMU has written.
    std::string bytes;
  };

  // The counter must write to `ring`, which must outlive this. A PMU that writes whole records of
  // `record_size` leaves the rest of the area unused. Throws as RingBuffer does.
  TraceRing(const Counter& counter, const RingBuffer& ring, std::size_t pages,
            RingBuffer::Mode mode, std::size_t record_size);

  // Takes what is waiting, and hands its space back to the kernel.
  Data drain();
  // The newest bytes of an overwritten area, up to that many. The counter must be disabled.
  Data snapshot(std::size_t most) const;

 private:
  struct Unmap {
    std::size_t length;
    void operator()(char* area) const;
  };

  Data read(std::uint64_t begin, std::uint64_t end) const;

  perf_event_mmap_page& control_;
  std::size_t size_;
  std::size_t unit_;
  std::unique_ptr<char, Unmap> area_;
};

// How the kernel turns the CPU's ticks into the times of records. All zero if it does not say.
struct TickClock {
  std::uint64_t zero = 0;
  std::uint32_t multiplier = 0;
  std::uint32_t shift = 0;

  static TickClock of(const RingBuffer& ring);
};

}  // namespace perfhost::kernel
