#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "engine/perfdata/stretch.hpp"

namespace perfhost::perfdata {

// Visits the records of a slice in time order. Each CPU's are in order already, so merging them
// beats sorting.
class TimeMerge {
 public:
  // `visit` takes the index of a stretch, and one of its records.
  void run(std::span<const Stretch> slice, const EventIndex& events, kernel::ByteOrder order,
           const auto& visit) {
    for (std::size_t index = 0; index < slice.size(); ++index) {
      const auto& stretch = slice[index];
      if (stretch.samples != 0) {
        cursors_.push_back(
            {stretch.key(), stretch.bytes, stretch.bytes + stretch.size, index,
             stretch.time != stretch.last_time ? &events.layout(stretch.event) : nullptr});
      } else {
        merge(order, visit);
        visit(index, TimedRecord{stretch.time, stretch.bytes});
      }
    }
    merge(order, visit);
  }

 private:
  struct Cursor {
    Stretch::Key key;  // Of its first record.
    const char* next;
    const char* end;
    std::size_t index;
    const kernel::SampleLayout* layout;  // Null if the time stays.
  };
  struct Head {
    std::uint64_t time;
    Cursor* cursor;

    // Parts of one stretch have the same place.
    bool operator>(const Head& other) const {
      if (time != other.time) [[likely]]
        return time > other.time;
      return std::tie(cursor->key.place, cursor) > std::tie(other.cursor->key.place, other.cursor);
    }
  };

  // The heap has only those that overlap, which are at most as many as the CPUs.
  void merge(kernel::ByteOrder order, const auto& visit) {
    if (!std::ranges::is_sorted(cursors_, {}, &Cursor::key))
      std::ranges::stable_sort(cursors_, {}, &Cursor::key);
    for (auto& waiting : cursors_) {
      const Head head{waiting.key.time, &waiting};
      while (!heap_.empty() && head > heap_.front()) take_first(order, visit);
      heap_.push_back(head);
      std::ranges::push_heap(heap_, std::greater());
    }
    while (!heap_.empty()) take_first(order, visit);
    cursors_.clear();
  }

  [[gnu::always_inline]] void take_first(kernel::ByteOrder order, const auto& visit) {
    Head head = heap_.front();
    auto& cursor = *head.cursor;
    visit(cursor.index, TimedRecord{head.time, cursor.next});
    cursor.next += kernel::Record(cursor.next, order).size();
    __builtin_prefetch(cursor.next + 512);
    if (cursor.next == cursor.end) {
      std::ranges::pop_heap(heap_, std::greater());
      return heap_.pop_back();
    }
    if (cursor.layout != nullptr) head.time = cursor.layout->time({cursor.next, order});
    // Sifting it down is half the work of a pop and a push.
    std::size_t hole = 0;
    for (std::size_t child = 1; child < heap_.size(); child = 2 * hole + 1) {
      if (child + 1 < heap_.size() && heap_[child] > heap_[child + 1]) ++child;
      if (heap_[child] > head) break;
      heap_[std::exchange(hole, child)] = heap_[child];
    }
    heap_[hole] = head;
  }

  std::vector<Cursor> cursors_;
  std::vector<Head> heap_;
};

}  // namespace perfhost::perfdata
