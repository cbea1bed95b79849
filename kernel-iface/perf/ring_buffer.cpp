#include "perf/ring_buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ranges>
#include <utility>
#include <vector>

#include "abi/records.hpp"

namespace perfhost::kernel {

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

RingBuffer::RingBuffer(int descriptor, std::size_t pages, Mode mode)
    : size_(pages * page_size()), control_(nullptr, Unmap{size_ + page_size()}) {
  const int access = mode == Mode::drained ? PROT_READ | PROT_WRITE : PROT_READ;
  void* address = mmap(nullptr, control_.get_deleter().length, access, MAP_SHARED, descriptor, 0);
  if (address == MAP_FAILED) throw_errno("cannot map a ring buffer");
  control_.reset(static_cast<perf_event_mmap_page*>(address));
}

void RingBuffer::Unmap::operator()(perf_event_mmap_page* control) const { munmap(control, length); }

bool RingBuffer::mark() {
  last_head_ = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
  return last_head_ != control_->data_tail;
}

void RingBuffer::drain_to_mark(const std::function<std::size_t(Record)>& take) {
  const char* data = reinterpret_cast<const char*>(control_.get()) + page_size();
  std::string wrapped;
  std::size_t kept = 0;
  for (std::uint64_t tail = control_->data_tail; tail != last_head_;) {
    const std::size_t start = tail & (size_ - 1);
    // A header is never split, since the size of a record is a multiple of its own.
    const std::size_t size = Record(data + start, ByteOrder::native).size();
    const bool wraps = size > size_ - start;
    if (wraps) append(tail, size, wrapped);
    kept = take({wraps ? wrapped.data() : data + start, ByteOrder::native});
    tail += size;
  }
  const std::uint64_t old_tail =
      std::atomic_ref(control_->data_tail).exchange(last_head_ - kept, std::memory_order_acq_rel);
  const std::uint64_t head = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
  has_been_full_ = has_been_full_ || head - old_tail + UINT16_MAX >= size_;
}

void RingBuffer::drain_into(std::string& records) {
  mark();
  drain_to_mark([&](Record record) {
    records.append(record.data(), record.size());
    return 0;
  });
}

void RingBuffer::snapshot_into(std::string& records) {
  // The head counts down from 0, and the newest record starts at it.
  const std::uint64_t head = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
  has_been_full_ = last_head_ - head > size_;
  std::string newest_first;
  append(head, std::min<std::uint64_t>(std::exchange(last_head_, head) - head, size_),
         newest_first);
  std::vector<std::string_view> whole;
  for (std::string_view rest = newest_first; rest.size() >= record_header_size;) {
    const std::size_t size = Record(rest.data(), ByteOrder::native).size();
    if (size == 0 || size > rest.size()) break;
    whole.push_back(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  for (const auto record : std::views::reverse(whole)) records += record;
}

void RingBuffer::append(std::uint64_t position, std::size_t length, std::string& records) const {
  const char* data = reinterpret_cast<const char*>(control_.get()) + page_size();
  const std::size_t start = position & (size_ - 1);
  const std::size_t before_wrap = std::min(length, size_ - start);
  records.append(data + start, before_wrap).append(data, length - before_wrap);
}

}  // namespace perfhost::kernel
