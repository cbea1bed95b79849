#include "perf/trace_ring.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>

namespace perfhost::kernel {

TraceRing::TraceRing(const Counter& counter, const RingBuffer& ring, std::size_t pages,
                     RingBuffer::Mode mode, std::size_t record_size)
    : control_(ring.control()),
      size_(pages * page_size()),
      unit_(std::max<std::size_t>(record_size, 1)),
      area_(nullptr, Unmap{size_}) {
  control_.aux_offset = control_.data_offset + control_.data_size;
  control_.aux_size = size_;
  const int access = mode == RingBuffer::Mode::drained ? PROT_READ | PROT_WRITE : PROT_READ;
  void* address = mmap(nullptr, size_, access, MAP_SHARED, counter.descriptor(),
                       static_cast<off_t>(control_.aux_offset));
  if (address == MAP_FAILED) throw_errno("cannot map the buffer of a hardware trace");
  area_.reset(static_cast<char*>(address));
}

void TraceRing::Unmap::operator()(char* area) const { munmap(area, length); }

TraceRing::Data TraceRing::drain() {
  const std::uint64_t head = std::atomic_ref(control_.aux_head).load(std::memory_order_acquire);
  auto data = read(control_.aux_tail, head);
  std::atomic_ref(control_.aux_tail).store(head, std::memory_order_release);
  return data;
}

TraceRing::Data TraceRing::snapshot(std::size_t most) const {
  std::uint64_t head = std::atomic_ref(control_.aux_head).load(std::memory_order_acquire);
  // The head of an overwritten area may start again at 0. Only what lies past it shows that.
  const std::string_view area(area_.get(), size_);
  if (head < size_ && area.find_first_not_of('\0', head) != std::string_view::npos) head += size_;
  auto data = read(head - std::min<std::uint64_t>(head, size_), head);
  const std::size_t excess = data.bytes.size() - std::min(data.bytes.size(), most - most % unit_);
  return {data.offset + excess, data.bytes.substr(excess)};
}

TraceRing::Data TraceRing::read(std::uint64_t begin, std::uint64_t end) const {
  const std::size_t used = size_ - size_ % unit_;
  const std::size_t start = begin & (size_ - 1);
  const std::size_t length = std::min<std::uint64_t>(end - begin, size_);
  const std::size_t before_wrap = std::min(length, size_ - start);
  Data data{begin};
  if (start < used) data.bytes.append(area_.get() + start, std::min(before_wrap, used - start));
  data.bytes.append(area_.get(), length - before_wrap);
  return data;
}

TickClock TickClock::of(const RingBuffer& ring) {
  auto& page = ring.control();
  const std::atomic_ref changes(page.lock);
  for (;;) {
    const std::uint32_t before = changes.load(std::memory_order_acquire);
    const auto clock = page.cap_user_time_zero != 0
                           ? TickClock{page.time_zero, page.time_mult, page.time_shift}
                           : TickClock();
    std::atomic_thread_fence(std::memory_order_acquire);
    if (before % 2 == 0 && changes.load(std::memory_order_relaxed) == before) return clock;
  }
}

}  // namespace perfhost::kernel
