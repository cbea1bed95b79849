#pragma once

#include <functional>
#include <memory>
#include <string>

#include "abi/records.hpp"
#include "perf/counter.hpp"

namespace perfhost::kernel {

std::size_t page_size();

class RingBuffer {
 public:
  // For events with write_backward, the kernel keeps the newest records and waits for no reader.
  enum class Mode : bool { drained, overwritten };

  // `pages` is a power of two. Throws std::system_error, with EPERM past the locked-memory limit.
  RingBuffer(int descriptor, std::size_t pages, Mode mode = Mode::drained);

  // Says whether any records are waiting. The next call takes only those.
  bool mark();
  // Shows them where they lie, and then hands their space back to the kernel. `take` gives how many
  // bytes, up to the end of that record, are to stay if no more follow.
  void drain_to_mark(const std::function<std::size_t(Record)>& take);
  // Both at once, with a copy.
  void drain_into(std::string& records);

  // Appends what an overwritten buffer has gained since the last call and still holds, oldest
  // first. Its output must be paused.
  void snapshot_into(std::string& records);

  // Whether the kernel can have lacked room for a record, as of the last drain.
  bool has_been_full() const { return has_been_full_; }

  perf_event_mmap_page& control() const { return *control_; }
  std::size_t size() const { return size_; }  // In bytes.

 private:
  struct Unmap {
    std::size_t length;
    void operator()(perf_event_mmap_page* control) const;
  };

  void append(std::uint64_t position, std::size_t length, std::string& records) const;

  std::size_t size_;
  std::uint64_t last_head_ = 0;  // At the last mark or snapshot.
  bool has_been_full_ = false;
  std::unique_ptr<perf_event_mmap_page, Unmap> control_;
};

}  // namespace perfhost::kernel
