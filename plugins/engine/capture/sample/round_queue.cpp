#include "engine/capture/sample/round_queue.hpp"

#include <utility>

namespace perfhost::capture {

namespace {

constexpr std::size_t most_spares = 3;

}  // namespace

RoundQueue::RoundQueue(RoundWriter& writer, std::size_t most_queued_bytes)
    : writer_(writer),
      most_queued_bytes_(most_queued_bytes),
      thread_(start_thread([this](const std::stop_token&) { run(); })) {}

RoundQueue::~RoundQueue() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void RoundQueue::push(Job job) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || queued_bytes_ < most_queued_bytes_; });
  if (failure_) std::rethrow_exception(failure_);
  queued_bytes_ += job.round.size();
  jobs_.push_back(std::move(job));
  changed_.notify_all();
}

void RoundQueue::submit(Round& round) {
  push({std::exchange(round, {})});
  const std::lock_guard lock(mutex_);
  if (spares_.empty()) return;
  round = std::move(spares_.back());
  spares_.pop_back();
}

bool RoundQueue::is_idle(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return jobs_.empty() || failure_; });
  return jobs_.empty() && !failure_;
}

void RoundQueue::settle(std::uint64_t now) {
  push({.settles_at = now});
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || jobs_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

void RoundQueue::run() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return is_ending_ || !jobs_.empty(); });
    if (is_ending_) return;
    auto& job = jobs_.front();
    const std::size_t size = job.round.size();
    std::exception_ptr failure;
    lock.unlock();
    try {
      writer_.write(job.round, job.settles_at);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    queued_bytes_ -= size;
    if (!job.settles_at && spares_.size() < most_spares) spares_.push_back(std::move(job.round));
    jobs_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace perfhost::capture
