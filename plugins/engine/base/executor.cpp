#include "engine/base/executor.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <memory>
#include <system_error>
#include <utility>

#include "system/mounts.hpp"

namespace perfhost {

namespace {

// A thread starts with the mask of its maker.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    // These answer what the thread itself did, so they act the same on whichever did it.
    for (const int own : {SIGBUS, SIGSEGV, SIGFPE, SIGILL, SIGABRT, SIGPIPE, SIGXFSZ})
      sigdelset(&blocked, own);

    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

thread_local const Executor* own_executor = nullptr;
thread_local std::size_t lane_in_own_executor = 0;

// As many as Linux has CPUs.
constexpr std::size_t most_cpus = 8192;

std::size_t usable_cpus() {
  static const std::size_t usable = [] {
    std::array<cpu_set_t, most_cpus / CPU_SETSIZE> allowed{};
    sched_getaffinity(0, sizeof(allowed), allowed.data());
    const auto count =
        static_cast<std::size_t>(std::max(CPU_COUNT_S(sizeof(allowed), allowed.data()), 1));
    return std::min(count, kernel::cpu_quota(kernel::Machine()).value_or(count));
  }();
  return usable;
}

// Waking a CPU takes about as long as a short job does, so a thread that has one to itself looks
// for a moment before it sleeps.
void linger(std::size_t threads, const auto& is_over) {
  using Clock = std::chrono::steady_clock;
  if (is_over() || threads > usable_cpus()) return;
  const auto end = Clock::now() + std::chrono::microseconds(100);
  while (!is_over() && Clock::now() < end) std::this_thread::yield();
}

}  // namespace

std::size_t thread_count() {
  const char* setting = std::getenv("PERFHOST_THREADS");
  if (setting == nullptr) return usable_cpus();
  return std::clamp<std::size_t>(std::strtoul(setting, nullptr, 10), 1, most_cpus);
}

std::jthread start_thread(std::function<void(const std::stop_token&)> loop) {
  const BlockedSignals blocked;
  return std::jthread(std::move(loop));
}

// A helper may start after all is done, so it shares this, and looks at `job` only with an index.
struct Executor::IndexedJobs {
  IndexedJobs(std::size_t total, const std::function<void(std::size_t)>& each)
      : count(total), job(each), unfinished(total) {}

  std::size_t count;
  const std::function<void(std::size_t)>& job;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> threads = 1;  // That have been asked.
  std::atomic<std::size_t> unfinished;

  std::mutex mutex;
  std::condition_variable finished;
  std::size_t first_failed = SIZE_MAX;
  std::exception_ptr failure;
};

Executor::~Executor() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
    ++queued_;
  }
  has_jobs_.notify_all();
  threads_.clear();
}

std::future<void> Executor::enqueue(Queue& queue, std::function<void()> job, Place place) {
  std::packaged_task<void()> task(std::move(job));
  auto done = task.get_future();
  std::unique_lock lock(mutex_);
  queue.insert(place == Place::first ? queue.begin() : queue.end(), std::move(task));
  try {
    if (++queued_ > idle_threads_ && threads_.size() < most_threads_ && !is_ending_) {
      threads_.push_back(
          start_thread([this, lane = threads_.size() + 1](const auto&) { work(lane); }));
      ++idle_threads_;
    }
  } catch (const std::system_error& error) {
    // Where there is no room for another thread, those that there are do the work.
    if (error.code() != std::errc::resource_unavailable_try_again) throw;
  }
  lock.unlock();
  has_jobs_.notify_one();
  return done;
}

std::future<void> Executor::submit(std::function<void()> job, Place place) {
  return enqueue(jobs_, std::move(job), place);
}

void Executor::wait(std::future<void>& done) {
  settle(done);
  done.get();
}

void Executor::settle(std::future<void>& done) noexcept {
  if (!done.valid()) return;
  const auto is_done = [&] {
    return done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  while (!is_done()) {
    std::unique_lock lock(mutex_);
    if (jobs_.empty()) break;
    run_first(jobs_, std::move(lock));
  }
  linger(lanes(), is_done);
  done.wait();
}

void Executor::run_in_background(std::function<void()> job) {
  if (most_threads_ != 0) enqueue(background_, std::move(job), Place::last);
}

// Each thread calls in two more, so that none has to wake them all.
void Executor::take_indexes(const std::shared_ptr<IndexedJobs>& jobs) {
  for (int helpers = 0; helpers < 2 && jobs->next < jobs->count; ++helpers) {
    if (jobs->threads++ >= std::min(jobs->count, lanes())) break;
    try {
      submit([this, jobs] { take_indexes(jobs); }, Place::first);
    } catch (const std::bad_alloc&) {
      break;  // Others may be at work already, so this must not leave.
    }
  }
  std::size_t taken = 0;
  for (std::size_t index = jobs->next++; index < jobs->count; index = jobs->next++, ++taken) {
    try {
      jobs->job(index);
    } catch (...) {
      const std::scoped_lock lock(jobs->mutex);
      if (index < jobs->first_failed) jobs->failure = std::current_exception();
      jobs->first_failed = std::min(jobs->first_failed, index);
    }
  }
  if (taken == 0 || jobs->unfinished.fetch_sub(taken) != taken) return;
  const std::scoped_lock lock(jobs->mutex);
  jobs->finished.notify_one();
}

void Executor::for_each_index(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count == 1) return job(0);
  const auto jobs = std::make_shared<IndexedJobs>(count, job);
  take_indexes(jobs);
  const auto are_done = [&] { return jobs->unfinished == 0; };
  linger(lanes(), are_done);
  std::unique_lock lock(jobs->mutex);
  jobs->finished.wait(lock, are_done);
  if (jobs->failure) std::rethrow_exception(std::exchange(jobs->failure, nullptr));
}

void Executor::delegate_each_index(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count <= 1) return for_each_index(count, job);
  auto done = submit([&] { for_each_index(count, job); });
  std::unique_lock lock(mutex_);
  const bool has_threads = !threads_.empty();
  lock.unlock();
  has_threads ? done.get() : wait(done);
}

void Executor::for_each_range(std::size_t count, std::size_t each,
                              const std::function<void(std::size_t, std::size_t)>& job) {
  for_each_index((count + each - 1) / each, [&](std::size_t index) {
    job(index * each, std::min((index + 1) * each, count));
  });
}

void Executor::for_each_in_order(std::size_t count, const std::function<void(std::size_t)>& job,
                                 const std::function<void(std::size_t)>& finish) {
  std::atomic<std::size_t> turn = 0;
  std::atomic<bool> has_failed = false;
  std::mutex mutex;
  std::vector<std::condition_variable> turns(std::min(count, lanes()));  // No more are under way.
  for_each_index(count, [&](std::size_t index) {
    std::exception_ptr failure;
    const auto attempt = [&](const auto& step) {
      try {
        if (!has_failed && !failure) step(index);
      } catch (...) {
        failure = std::current_exception();
      }
    };
    attempt(job);
    const auto is_due = [&] { return turn == index; };
    linger(lanes(), is_due);
    if (std::unique_lock lock(mutex, std::defer_lock); !is_due()) {
      lock.lock();
      turns[index % turns.size()].wait(lock, is_due);
    }
    attempt(finish);
    if (failure) has_failed = true;
    const std::scoped_lock lock(mutex);
    turns[++turn % turns.size()].notify_all();
    if (failure) std::rethrow_exception(failure);
  });
}

std::size_t Executor::own_lane() const { return own_executor == this ? lane_in_own_executor : 0; }

void Executor::run_first(Queue& queue, std::unique_lock<std::mutex> lock) {
  auto job = std::move(queue.front());
  queue.pop_front();
  --queued_;
  lock.unlock();
  job();
}

void Executor::work(std::size_t lane) {
  own_executor = this;
  lane_in_own_executor = lane;
  for (std::unique_lock lock(mutex_);; ++idle_threads_) {
    if (queued_ == 0) {
      lock.unlock();
      linger(lanes(), [this] { return queued_ != 0; });
      lock.lock();
    }
    has_jobs_.wait(lock, [this] { return queued_ != 0; });
    if (is_ending_) return;
    --idle_threads_;
    run_first(background_.empty() ? jobs_ : background_, std::move(lock));
    lock = std::unique_lock(mutex_);
  }
}

}  // namespace perfhost
