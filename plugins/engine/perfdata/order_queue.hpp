#pragma once

#include <cstdint>
#include <queue>
#include <vector>

namespace perfhost::perfdata {

struct TimedRecord {
  std::uint64_t time;  // 0 for a record without one, which then goes first.
  const char* bytes;
};

// Puts records in time order, keeping the file's order among equals. Each CPU's buffer was
// written in order, so the input is a few long runs, and merging them beats sorting.
class OrderQueue {
 public:
  // Relaxed, it keeps order only within a run and against barriers, which spares most merging.
  explicit OrderQueue(bool is_relaxed = false) : is_relaxed_(is_relaxed) {}

  [[gnu::always_inline]] void push(TimedRecord record) {
    if (record.time < last_time_ || runs_.empty() || runs_.back().records.size() == run_capacity) {
      start_run(record.time);
    }
    last_time_ = record.time;
    runs_.back().records.push_back(record);
  }

  void push_barrier(TimedRecord record) {
    if (is_relaxed_) barrier_times_.push(record.time);
    push(record);
  }

  // Makes every record up to this time available to `take`.
  void release_up_to(std::uint64_t time);

  // Replaces the contents of `batch` with the next released records. Empty when none is left.
  void take(std::vector<TimedRecord>& batch, std::size_t most);

  // About how many bytes it takes to know what is queued.
  std::size_t footprint() const;

 private:
  // Runs are cut at this length so that their memory can be reused as they drain.
  static constexpr std::size_t run_capacity = 1 << 15;

  struct Run {
    std::vector<TimedRecord> records;
    std::size_t next = 0;
  };

  struct Head {
    std::uint64_t time;
    std::size_t run;

    bool operator>(const Head& other) const {
      return time != other.time ? time > other.time : run > other.run;
    }
  };

  void start_run(std::uint64_t time);
  void drop_drained_runs();
  void take_from(Run& run, std::vector<TimedRecord>& batch, std::size_t room);

  std::vector<Run> runs_;  // In file order.
  std::vector<std::vector<TimedRecord>> spare_;
  std::uint64_t last_time_ = 0;
  std::uint64_t limit_ = 0;
  std::uint64_t earliest_ = UINT64_MAX;  // Nothing that waits is older.
  std::size_t closed_capacity_ = 0;      // Of all runs but the last.
  bool is_relaxed_;
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> barrier_times_;
  std::vector<Head> heap_;  // The runs with released records, earliest on top.
};

}  // namespace perfhost::perfdata
