#pragma once

#include <memory>
#include <string>

#include "kernel/counter.hpp"

namespace perfhost::kernel {

std::size_t page_size();

class RingBuffer {
 public:
  // `pages` is a power of two. Throws std::system_error, with EPERM past the locked-memory limit.
  RingBuffer(const Counter& counter, std::size_t pages);

  // Appends the whole records that are waiting, and hands their space back to the kernel.
  void drain_into(std::string& records);

 private:
  struct Unmap {
    std::size_t length;
    void operator()(perf_event_mmap_page* control) const;
  };

  std::size_t size_;
  std::unique_ptr<perf_event_mmap_page, Unmap> control_;
};

}  // namespace perfhost::kernel
