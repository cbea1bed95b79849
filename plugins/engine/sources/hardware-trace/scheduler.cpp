#include "engine/sources/hardware-trace/scheduler.hpp"

namespace perfhost::decoding {

Scheduler::Scheduler(const Context& context, std::span<Stream> streams, std::size_t threads)
    : context_(context),
      streams_(streams),
      depth_(2 * threads + 2),
      spares_(context.trace),
      pending_(streams.size()) {
  while (threads_.size() + 1 < threads) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

std::future<void> Scheduler::submit(Job& job, bool is_urgent) {
  Task task([this, &job] { job.run(spares_); });
  auto done = task.get_future();
  const std::scoped_lock lock(mutex_);
  tasks_.insert(is_urgent ? tasks_.begin() : tasks_.end(), std::move(task));
  has_tasks_.notify_one();
  return done;
}

// Every stream that is being played has a piece coming. They share the room for more.
void Scheduler::cut_ahead(std::size_t stream) {
  auto& queue = pending_[stream];
  while (queue.empty() || (queue.size() < depth_ && pending_count_ < depth_ + streams_.size())) {
    auto piece = streams_[stream].cut();
    if (!piece) return;
    auto job = std::make_unique<Job>(context_, streams_[stream], std::move(*piece));
    auto done = submit(*job, false);
    queue.push_back({std::move(job), std::move(done)});
    ++pending_count_;
  }
}

std::optional<Decoded> Scheduler::next(std::size_t stream) {
  auto& queue = pending_[stream];
  cut_ahead(stream);
  if (queue.empty()) return std::nullopt;
  auto& [job, done] = queue.front();
  while (done.wait_for(std::chrono::seconds(0)) != std::future_status::ready && run_one()) {
  }
  done.get();
  auto decoded = job->take();
  if (job->is_finished()) {
    queue.pop_front();
    --pending_count_;
    cut_ahead(stream);
  } else {
    done = submit(*job, true);
  }
  return decoded;
}

bool Scheduler::run_one() {
  std::unique_lock lock(mutex_);
  if (tasks_.empty()) return false;
  auto task = std::move(tasks_.front());
  tasks_.pop_front();
  lock.unlock();
  task();
  return true;
}

void Scheduler::work(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (run_one()) continue;
    std::unique_lock lock(mutex_);
    has_tasks_.wait(lock, stop, [this] { return !tasks_.empty(); });
  }
}

}  // namespace perfhost::decoding
