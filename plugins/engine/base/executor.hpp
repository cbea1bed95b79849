#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace perfhost::profile {

// Threads that start when there is work for them. PERFHOST_THREADS sets their number; at 1,
// everything runs on the caller's thread.
class WorkerPool {
 public:
  WorkerPool();

  // For work that only warms a cache: it may never run, and its failure is dropped.
  void run_in_background(std::function<void()> job);

  // Calls `job` with each number below `count`, and returns when all have finished.
  void run_all(std::size_t count, const std::function<void(std::size_t)>& job);

 private:
  void work(const std::stop_token& stop);

  std::size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable_any has_jobs_;
  std::deque<std::function<void()>> jobs_;
  std::vector<std::jthread> threads_;
};

}  // namespace perfhost::profile
