#include "engine/base/executor.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <latch>
#include <memory>
#include <system_error>

#include "system/mounts.hpp"

namespace perfhost {

namespace {

// A thread starts with the mask of its maker.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGBUS, SIGSEGV, SIGFPE, SIGILL, SIGABRT}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// A helper may start after all is done, so it shares this, and looks at `job` only with an index.
struct IndexedJobs {
  IndexedJobs(std::size_t total, const std::function<void(std::size_t)>& each)
      : count(total), job(each), unfinished(static_cast<std::ptrdiff_t>(total)) {}

  void take_all() {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        job(index);
      } catch (...) {
        if (!has_failed.exchange(true)) failure = std::current_exception();
      }
      unfinished.count_down();
    }
  }

  std::size_t count;
  const std::function<void(std::size_t)>& job;
  std::atomic<std::size_t> next = 0;
  std::latch unfinished;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
};

}  // namespace

std::size_t thread_count() {
  // As many as Linux has CPUs.
  constexpr std::size_t most = 8192;
  if (const char* setting = std::getenv("PERFHOST_THREADS"))
    return std::clamp<std::size_t>(std::strtoul(setting, nullptr, 10), 1, most);
  static const std::size_t usable = [] {
    std::array<cpu_set_t, most / CPU_SETSIZE> allowed{};
    sched_getaffinity(0, sizeof(allowed), allowed.data());
    const auto count =
        static_cast<std::size_t>(std::max(CPU_COUNT_S(sizeof(allowed), allowed.data()), 1));
    return std::min(count, kernel::cpu_quota(kernel::Machine()).value_or(count));
  }();
  return usable;
}

std::jthread start_thread(std::function<void(const std::stop_token&)> loop) {
  const BlockedSignals blocked;
  return std::jthread(std::move(loop));
}

std::future<void> Executor::submit(std::function<void()> job, Place place) {
  std::packaged_task<void()> task(std::move(job));
  auto done = task.get_future();
  const std::scoped_lock lock(mutex_);
  jobs_.insert(place == Place::first ? jobs_.begin() : jobs_.end(), std::move(task));
  try {
    if (threads_.size() < most_threads_)
      threads_.push_back(start_thread([this](const std::stop_token& stop) { work(stop); }));
  } catch (const std::system_error& error) {
    // Where there is no room for another thread, those that there are do the work.
    if (error.code() != std::errc::resource_unavailable_try_again) throw;
  }
  has_jobs_.notify_one();
  return done;
}

void Executor::wait(std::future<void>& done) {
  while (done.wait_for(std::chrono::seconds(0)) != std::future_status::ready && run_one()) {
  }
  done.get();
}

void Executor::run_in_background(std::function<void()> job) {
  if (most_threads_ != 0) submit(std::move(job));
}

void Executor::for_each_index(std::size_t count, const std::function<void(std::size_t)>& job) {
  const auto jobs = std::make_shared<IndexedJobs>(count, job);
  for (std::size_t running = 1; running < std::min(count, most_threads_); ++running) {
    submit([jobs] { jobs->take_all(); }, Place::first);
  }
  jobs->take_all();
  jobs->unfinished.wait();
  if (jobs->failure) std::rethrow_exception(jobs->failure);
}

bool Executor::run_one() {
  std::unique_lock lock(mutex_);
  if (jobs_.empty()) return false;
  auto job = std::move(jobs_.front());
  jobs_.pop_front();
  lock.unlock();
  job();
  return true;
}

void Executor::work(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (run_one()) continue;
    std::unique_lock lock(mutex_);
    has_jobs_.wait(lock, stop, [this] { return !jobs_.empty(); });
  }
}

}  // namespace perfhost
