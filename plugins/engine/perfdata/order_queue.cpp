#include "engine/perfdata/order_queue.hpp"

#include <algorithm>
#include <functional>
#include <span>

namespace perfhost::perfdata {

void OrderQueue::start_run(std::uint64_t time) {
  earliest_ = std::min(earliest_, time);
  if (!runs_.empty()) closed_capacity_ += runs_.back().records.capacity();
  auto& run = runs_.emplace_back();
  if (spare_.empty()) return;
  run.records = std::move(spare_.back());
  spare_.pop_back();
}

void OrderQueue::drop_drained_runs() {
  for (auto& run : runs_) {
    if (run.next < run.records.size()) continue;
    run.records.clear();
    spare_.push_back(std::move(run.records));
  }
  if (std::erase_if(runs_, [](const Run& run) { return run.records.empty(); }) != 0) {
    last_time_ = runs_.empty() ? 0 : runs_.back().records.back().time;
  }
  closed_capacity_ = 0;
  for (std::size_t index = 1; index < runs_.size(); ++index) {
    closed_capacity_ += runs_[index - 1].records.capacity();
  }
}

std::size_t OrderQueue::footprint() const {
  constexpr std::size_t bytes_per_run = 160;  // With its places in the heap and among the spares.
  return closed_capacity_ * sizeof(TimedRecord) + runs_.size() * bytes_per_run +
         barrier_times_.size() * 2 * sizeof(std::uint64_t);
}

void OrderQueue::release_up_to(std::uint64_t time) {
  limit_ = time;
  heap_.clear();
  // A file without rounds asks after every block, while its runs pile up.
  if (time < earliest_) return;
  earliest_ = UINT64_MAX;
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    const auto& run = runs_[index];
    const std::uint64_t first = run.records[std::min(run.next, run.records.size() - 1)].time;
    earliest_ = std::min(earliest_, first);
    if (run.next < run.records.size() && first <= limit_) heap_.push_back({first, index});
  }
  std::ranges::make_heap(heap_, std::greater{});
}

// Takes the earliest of all records, and those after it in its run that precede the next barrier.
void OrderQueue::take_from(Run& run, std::vector<TimedRecord>& batch, std::size_t room) {
  const auto rest = std::span(run.records).subspan(run.next);
  const auto window = rest.first(std::min(room, rest.size()));
  while (!barrier_times_.empty() && barrier_times_.top() < window.front().time)
    barrier_times_.pop();
  const std::uint64_t barrier = barrier_times_.empty() ? UINT64_MAX : barrier_times_.top();
  const auto end = std::partition_point(window.begin() + 1, window.end(), [&](const auto& record) {
    return record.time < barrier && record.time <= limit_;
  });
  batch.insert(batch.end(), window.begin(), end);
  run.next += static_cast<std::size_t>(end - window.begin());
}

void OrderQueue::take(std::vector<TimedRecord>& batch, std::size_t most) {
  batch.clear();
  if (heap_.empty()) return;
  std::ranges::pop_heap(heap_, std::greater{});
  Head current = heap_.back();
  heap_.pop_back();
  while (batch.size() < most) {
    auto& run = runs_[current.run];
    if (is_relaxed_) {
      take_from(run, batch, most - batch.size());
    } else {
      batch.push_back(run.records[run.next++]);
    }
    if (run.next == run.records.size() || run.records[run.next].time > limit_) {
      if (heap_.empty()) return drop_drained_runs();
      std::ranges::pop_heap(heap_, std::greater{});
      current = heap_.back();
      heap_.pop_back();
      continue;
    }
    current.time = run.records[run.next].time;
    if (heap_.empty() || heap_.front() > current) continue;
    // Swap with the top and sift it down: half the work of a pop and a push.
    std::swap(current, heap_.front());
    for (std::size_t parent = 0, child = 1; child < heap_.size(); child = 2 * parent + 1) {
      if (child + 1 < heap_.size() && heap_[child] > heap_[child + 1]) ++child;
      if (heap_[child] > heap_[parent]) break;
      std::swap(heap_[child], heap_[parent]);
      parent = child;
    }
  }
  heap_.push_back(current);
  std::ranges::push_heap(heap_, std::greater{});
}

}  // namespace perfhost::perfdata
