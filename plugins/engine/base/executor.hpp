// The engine's threads. Nothing else in it starts one.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace perfhost {

// How many threads may work at once: PERFHOST_THREADS, or else one for each CPU.
std::size_t thread_count();

// For a loop that mostly waits, as on a pipe or a ring buffer. Signals from outside never go to it.
std::jthread start_thread(std::function<void(const std::stop_token&)> loop);

// Runs jobs on threads that start when there is work for them. What has not begun by its
// destruction never runs.
class Executor {
 public:
  enum class Place : bool { last, first };

  // Whoever waits works too, so by default there is a thread for each other CPU. Without threads,
  // a job runs when somebody waits.
  explicit Executor(std::size_t most_threads = thread_count() - 1) : most_threads_(most_threads) {}
  ~Executor();

  std::future<void> submit(std::function<void()> job, Place place = Place::last);

  // Runs jobs meanwhile. Throws what the awaited one did.
  void wait(std::future<void>& done);
  // The same for a job that may have been awaited, and whose outcome no longer matters.
  void settle(std::future<void>& done) noexcept;

  // For work that only warms a cache. Whoever needs the result will meet any failure again. It may
  // be long, so it starts before other jobs, and never on a thread that waits.
  void run_in_background(std::function<void()> job);

  // Calls `job` with each number below `count`, on this thread too, and returns when all are done.
  // Each thread gets rising numbers. It throws what the job of the lowest number did.
  void for_each_index(std::size_t count, const std::function<void(std::size_t)>& job);
  // The same for ranges of so many numbers.
  void for_each_range(std::size_t count, std::size_t each,
                      const std::function<void(std::size_t first, std::size_t end)>& job);
  // Each thread follows `job` with `finish` for the same number, once that is done for all lower
  // ones. After a failure, no more are finished.
  void for_each_in_order(std::size_t count, const std::function<void(std::size_t)>& job,
                         const std::function<void(std::size_t)>& finish);
  // As for_each_index, for a thread that must not become the busiest: it leaves them to the others.
  void delegate_each_index(std::size_t count, const std::function<void(std::size_t)>& job);

  // Each of its threads has a lane from 1. Lane 0 is that of the one other thread that uses it.
  std::size_t lanes() const { return most_threads_ + 1; }
  std::size_t own_lane() const;

 private:
  struct IndexedJobs;
  using Queue = std::deque<std::packaged_task<void()>>;

  std::future<void> enqueue(Queue& queue, std::function<void()> job, Place place);
  void take_indexes(const std::shared_ptr<IndexedJobs>& jobs);
  void run_first(Queue& queue, std::unique_lock<std::mutex> lock);
  void work(std::size_t lane);

  std::size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable has_jobs_;
  Queue jobs_;
  Queue background_;
  std::atomic<std::size_t> queued_ = 0;  // Of both, to look at without the lock.
  std::size_t idle_threads_ = 0;
  bool is_ending_ = false;
  std::vector<std::jthread> threads_;
};

// A value for each thread of an executor, made when that thread first asks for it.
template <typename Value>
class PerThread {
 public:
  explicit PerThread(const Executor& executor) : executor_(executor), values_(executor.lanes()) {}

  Value& own(auto&&... arguments) {
    auto& value = values_[executor_.own_lane()];
    if (!value) value = std::make_unique<Value>(std::forward<decltype(arguments)>(arguments)...);
    return *value;
  }

  // While no job runs.
  void for_each(const auto& visit) {
    for (const auto& value : values_) {
      if (value) visit(*value);
    }
  }

  void clear() { std::ranges::fill(values_, nullptr); }

 private:
  const Executor& executor_;
  std::vector<std::unique_ptr<Value>> values_;
};

}  // namespace perfhost
