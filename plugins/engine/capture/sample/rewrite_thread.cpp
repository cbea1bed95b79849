#include "engine/capture/sample/rewrite_thread.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/executor.hpp"

namespace perfhost::capture {
namespace {

constexpr std::size_t most_spares = 3;

}  // namespace

RewriteThread::RewriteThread(Rewriter& rewriter, Write write)
    : rewriter_(&rewriter),
      write_(std::move(write)),
      thread_(start_thread([this](const std::stop_token&) { run(); })) {}

RewriteThread::RewriteThread(std::size_t most_queued_bytes, Write write)
    : most_queued_bytes_(most_queued_bytes),
      write_(std::move(write)),
      thread_(start_thread([this](const std::stop_token&) { run(); })) {}

RewriteThread::~RewriteThread() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void RewriteThread::push(Job job) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || queued_bytes_ < most_queued_bytes_; });
  if (failure_) std::rethrow_exception(failure_);
  queued_bytes_ += job.round.size();
  jobs_.push_back(std::move(job));
  changed_.notify_all();
}

void RewriteThread::submit(std::string& round) {
  push({std::exchange(round, {})});
  // Fresh memory for each round would cost a page fault for every other sample.
  const std::lock_guard lock(mutex_);
  if (spares_.empty()) return;
  round = std::move(spares_.back());
  spares_.pop_back();
  round.clear();
}

void RewriteThread::settle(std::uint64_t now) {
  push({.settles_at = now});
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || jobs_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

void RewriteThread::run() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return is_ending_ || !jobs_.empty(); });
    if (is_ending_) return;
    auto& job = jobs_.front();
    const std::size_t size = job.round.size();
    std::exception_ptr failure;
    lock.unlock();
    try {
      process(job);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    queued_bytes_ -= size;
    if (spares_.size() < most_spares) spares_.push_back(std::move(job.round));
    jobs_.pop_front();
    changed_.notify_all();
  }
}

// A buffer that was drained late in one round may hold records newer than another's in the next.
// So a round releases only what is no newer than the round before, which is then all released.
void RewriteThread::process(Job& job) {
  if (rewriter_ == nullptr) return write_(job.round);
  const std::uint64_t limit = job.settles_at ? UINT64_MAX : latest_time_;
  // After this, the job holds the previous round's bytes, and they live until it ends.
  job.round.reserve(sizeof(std::string));  // Records must not be inside the string object itself.
  std::swap(job.round, previous_round_);
  for (std::string_view rest = previous_round_; !rest.empty();) {
    const kernel::Record record(rest.data(), kernel::ByteOrder::native);
    const std::uint64_t time = rewriter_->time_of(record);
    waiting_.push_back({time, record.data()});
    latest_time_ = std::max(latest_time_, time);
    rest.remove_prefix(record.size());
  }
  std::ranges::stable_sort(waiting_, {}, &Timed::time);
  const auto end = std::ranges::upper_bound(waiting_, limit, {}, &Timed::time);
  out_.clear();
  for (const auto& [time, bytes] : std::span(waiting_.begin(), end)) {
    rewriter_->play({bytes, kernel::ByteOrder::native}, time, out_);
  }
  waiting_.erase(waiting_.begin(), end);
  if (job.settles_at) rewriter_->settle(*job.settles_at, out_);
  write_(out_);
}

}  // namespace perfhost::capture
