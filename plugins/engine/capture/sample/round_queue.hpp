#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>

#include "engine/capture/sample/round_writer.hpp"

namespace perfhost::capture {

// Has rounds written on a thread of its own, so that the buffers are drained however long a
// library's tables take to load, or the disk to write. What that thread throws, the next call does.
class RoundQueue {
 public:
  RoundQueue(RoundWriter& writer, std::size_t most_queued_bytes);
  RoundQueue(const RoundQueue&) = delete;
  RoundQueue& operator=(const RoundQueue&) = delete;
  ~RoundQueue();

  // Takes the round, and leaves an empty one to fill next. It waits if too much is queued, and then
  // the kernel counts what is lost.
  void submit(Round& round);
  // If so, the writer is free for the caller until the next round is submitted. It waits so long,
  // since the alternative is to copy stacks out of their buffers.
  bool is_idle(std::chrono::milliseconds patience = {});
  // Returns when all is written. `now` is by the clock of the records.
  void settle(std::uint64_t now);

 private:
  struct Job {
    Round round;
    std::optional<std::uint64_t> settles_at = {};
  };

  void push(Job job);
  void run();

  RoundWriter& writer_;
  std::size_t most_queued_bytes_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;  // The first stays until it is done.
  std::size_t queued_bytes_ = 0;
  std::vector<Round> spares_;
  std::exception_ptr failure_;
  bool is_ending_ = false;
  std::jthread thread_;
};

}  // namespace perfhost::capture
