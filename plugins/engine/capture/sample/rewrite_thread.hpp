#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "engine/capture/sample/rewriter.hpp"

namespace perfhost::capture {

// Orders and rewrites rounds of records on a thread of its own, so that the buffers are drained
// however long a library's tables take to load. What that thread throws, the next call does.
class RewriteThread {
 public:
  // Gets each finished round, on that thread.
  using Write = std::function<void(std::string_view records)>;

  RewriteThread(Rewriter& rewriter, Write write);
  // Passes each round on as it is.
  RewriteThread(std::size_t most_queued_bytes, Write write);
  RewriteThread(const RewriteThread&) = delete;
  RewriteThread& operator=(const RewriteThread&) = delete;
  ~RewriteThread();

  // Takes all that the buffers held at one moment, and leaves an empty string to fill next. It
  // waits if too much is queued, and then the kernel counts what is lost.
  void submit(std::string& round);

  // Returns when all is written. `now` is by the clock of the records.
  void settle(std::uint64_t now);

 private:
  struct Job {
    std::string round;
    std::optional<std::uint64_t> settles_at;
  };
  struct Timed {
    std::uint64_t time;
    const char* bytes;
  };

  void push(Job job);
  void run();
  void process(Job& job);

  Rewriter* rewriter_ = nullptr;
  std::size_t most_queued_bytes_ = 512 << 20;
  Write write_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;  // The first stays until it is done.
  std::size_t queued_bytes_ = 0;
  std::vector<std::string> spares_;
  std::exception_ptr failure_;
  bool is_ending_ = false;

  // These are the thread's alone.
  std::string previous_round_;
  std::vector<Timed> waiting_;
  std::uint64_t latest_time_ = 0;
  std::string out_;

  std::jthread thread_;
};

}  // namespace perfhost::capture
