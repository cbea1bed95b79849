#pragma once

#include <condition_variable>
#include <future>
#include <thread>

#include "engine/sources/hardware-trace/job.hpp"

namespace perfhost::decoding {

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
  using Task = std::packaged_task<void()>;

  std::future<void> submit(Job& job, bool is_urgent);
  void cut_ahead(std::size_t stream);
  bool run_one();
  void work(const std::stop_token& stop);

  const Context& context_;
  std::span<Stream> streams_;
  std::size_t depth_;
  Spares spares_;
  std::vector<std::deque<Pending>> pending_;  // By stream.
  std::size_t pending_count_ = 0;

  std::mutex mutex_;
  std::condition_variable_any has_tasks_;
  std::deque<Task> tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace perfhost::decoding
