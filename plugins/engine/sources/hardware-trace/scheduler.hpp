#pragma once

#include <future>

#include "engine/base/executor.hpp"
#include "engine/sources/hardware-trace/job.hpp"

namespace perfhost::hardware_trace {

// Decodes pieces on other threads, a few ahead of the one that is being played.
class Scheduler {
 public:
  // `threads` counts the caller's, which decodes too rather than wait.
  Scheduler(const Context& context, std::span<Stream> streams, std::size_t threads);

  // The next steps of that stream. Nothing at its end.
  std::optional<Decoded> next(std::size_t stream);
  void recycle(StepChunk chunk) { spares_.give(std::move(chunk)); }

 private:
  struct Pending {
    std::unique_ptr<Job> job;
    std::future<void> done;
  };

  std::future<void> submit(Job& job, Executor::Place place);
  void cut_ahead(std::size_t stream);

  const Context& context_;
  std::span<Stream> streams_;
  std::size_t depth_;
  Spares spares_;
  std::vector<std::deque<Pending>> pending_;  // By stream.
  std::size_t pending_count_ = 0;

  Executor executor_;  // Last, so that its threads end before the jobs do.
};

}  // namespace perfhost::hardware_trace
