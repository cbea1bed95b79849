#include "kernel/ring_buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace perfhost::kernel {

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

RingBuffer::RingBuffer(const Counter& counter, std::size_t pages)
    : size_(pages * page_size()), control_(nullptr, Unmap{size_ + page_size()}) {
  void* address = mmap(nullptr, control_.get_deleter().length, PROT_READ | PROT_WRITE, MAP_SHARED,
                       counter.descriptor(), 0);
  if (address == MAP_FAILED) throw_errno("cannot map a ring buffer");
  control_.reset(static_cast<perf_event_mmap_page*>(address));
}

void RingBuffer::Unmap::operator()(perf_event_mmap_page* control) const { munmap(control, length); }

void RingBuffer::drain_into(std::string& records) {
  const std::uint64_t head = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
  const std::uint64_t tail = control_->data_tail;
  const char* data = reinterpret_cast<const char*>(control_.get()) + page_size();
  const std::size_t start = tail & (size_ - 1);
  const std::size_t before_wrap = std::min<std::size_t>(head - tail, size_ - start);
  records.append(data + start, before_wrap).append(data, head - tail - before_wrap);
  std::atomic_ref(control_->data_tail).store(head, std::memory_order_release);
}

}  // namespace perfhost::kernel
