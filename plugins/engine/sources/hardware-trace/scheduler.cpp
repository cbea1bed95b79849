#include "engine/sources/hardware-trace/scheduler.hpp"

namespace perfhost::hardware_trace {

Scheduler::Scheduler(const Context& context, std::span<Stream> streams, std::size_t threads)
    : context_(context),
      streams_(streams),
      depth_(2 * threads + 2),
      spares_(context.trace),
      pending_(streams.size()),
      executor_(threads - 1) {}

std::future<void> Scheduler::submit(Job& job, Executor::Place place) {
  return executor_.submit([this, &job] { job.run(spares_); }, place);
}

// Every stream that is being played has a piece coming. They share the room for more.
void Scheduler::cut_ahead(std::size_t stream) {
  auto& queue = pending_[stream];
  while (queue.empty() || (queue.size() < depth_ && pending_count_ < depth_ + streams_.size())) {
    auto piece = streams_[stream].cut();
    if (!piece) return;
    auto job = std::make_unique<Job>(context_, streams_[stream], std::move(*piece));
    auto done = submit(*job, Executor::Place::last);
    queue.push_back({std::move(job), std::move(done)});
    ++pending_count_;
  }
}

std::optional<Decoded> Scheduler::next(std::size_t stream) {
  auto& queue = pending_[stream];
  cut_ahead(stream);
  if (queue.empty()) return std::nullopt;
  auto& [job, done] = queue.front();
  executor_.wait(done);
  auto decoded = job->take();
  if (job->is_finished()) {
    queue.pop_front();
    --pending_count_;
    cut_ahead(stream);
  } else {
    done = submit(*job, Executor::Place::first);
  }
  return decoded;
}

}  // namespace perfhost::hardware_trace
