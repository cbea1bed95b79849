#include "engine/base/executor.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <system_error>

#include "engine/query/thread_count.hpp"

namespace perfhost::profile {
namespace {

// Where there is no room for another thread, those that there are do the work.
void try_to_start(const std::function<void()>& start_thread) {
  try {
    start_thread();
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::resource_unavailable_try_again) throw;
  }
}

}  // namespace

WorkerPool::WorkerPool() : most_threads_(wanted_threads()) {}

void WorkerPool::run_in_background(std::function<void()> job) {
  if (most_threads_ == 1) return;
  const std::scoped_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  if (threads_.size() < most_threads_) {
    try_to_start(
        [&] { threads_.emplace_back([this](const std::stop_token& stop) { work(stop); }); });
  }
  has_jobs_.notify_one();
}

void WorkerPool::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_jobs_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    std::packaged_task<void()> job(std::move(jobs_.front()));
    jobs_.pop_front();
    lock.unlock();
    job();  // Keeps an exception to itself. Whoever needs the result will meet it again.
    lock.lock();
  }
}

void WorkerPool::run_all(std::size_t count, const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  const auto take_jobs = [&] {
    for (std::size_t index = next++; index < count; index = next++) job(index);
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t running = 1; running < std::min(count, most_threads_); ++running) {
    try_to_start([&] { helpers.push_back(std::async(std::launch::async, take_jobs)); });
  }
  take_jobs();
  for (auto& helper : helpers) helper.get();
}

}  // namespace perfhost::profile
