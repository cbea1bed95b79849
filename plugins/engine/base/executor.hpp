// The engine's threads. Nothing else in it starts one.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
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

  // Without threads, a job runs when somebody waits.
  explicit Executor(std::size_t most_threads) : most_threads_(most_threads) {}

  std::future<void> submit(std::function<void()> job, Place place = Place::last);

  // Runs jobs meanwhile. Throws what the awaited one did.
  void wait(std::future<void>& done);

  // For work that only warms a cache. Whoever needs the result will meet any failure again.
  void run_in_background(std::function<void()> job);

  // Calls `job` with each number below `count`, on this thread too, and returns when all are done.
  void for_each_index(std::size_t count, const std::function<void(std::size_t)>& job);

 private:
  bool run_one();
  void work(const std::stop_token& stop);

  std::size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable_any has_jobs_;
  std::deque<std::packaged_task<void()>> jobs_;
  std::vector<std::jthread> threads_;
};

}  // namespace perfhost
