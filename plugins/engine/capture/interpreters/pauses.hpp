#pragma once

#include <linux/perf_event.h>

#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace perfhost::capture {

// All that was read of a thread while it stood still. The kernel's samples of the thread lack an
// interpreter's frames, so this takes their place until the next pause.
struct Pause {
  std::int32_t tid = 0;
  std::uint64_t time = 0;
  std::uint64_t lasts = 0;  // For so many nanoseconds on a CPU, if no other follows.
  std::uint64_t instruction = 0;
  std::uint64_t stack_pointer = 0;
  std::uint64_t register_mask = 0;
  std::vector<std::uint64_t> registers;  // As a sample has them.
  std::string stack;
  bool has_whole_stack = false;
  std::string list;
};

// The nanoseconds on a CPU between two samples of an event. 0 if they do not follow time, so that
// no pause can stand for them.
std::uint64_t time_between_samples(const perf_event_attr& attributes);

// Any thread may call.
class Pauses {
 public:
  bool are_any() const { return are_any_.load(std::memory_order_relaxed); }
  void add(Pause pause);
  // The thread's last before that time, which is then charged `used` nanoseconds. May be null.
  std::shared_ptr<const Pause> take_for(std::int32_t tid, std::uint64_t time, std::uint64_t used);

 private:
  struct Kept {
    std::shared_ptr<const Pause> pause;
    std::uint64_t used = 0;
  };

  std::atomic<bool> are_any_ = false;
  std::mutex mutex_;
  boost::unordered_flat_map<std::int32_t, std::deque<Kept>> by_thread_;
  std::deque<const Pause*> by_age_;
  std::size_t bytes_ = 0;
  std::uint64_t latest_sample_ = 0;
};

}  // namespace perfhost::capture
