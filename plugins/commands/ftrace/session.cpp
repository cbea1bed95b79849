#include "session.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "kernel_text.hpp"
#include "os/interruptions.hpp"
#include "os/signal_queue.hpp"
#include "os/workload.hpp"
#include "setup.hpp"
#include "system/processes.hpp"
#include "system/sysfs.hpp"
#include "system/tracefs.hpp"

namespace perfhost::ftrace {
namespace {

using Clock = std::chrono::steady_clock;
using Visitor = std::function<void(std::string_view)>;

class TracePipe {
 public:
  explicit TracePipe(const std::string& path)
      : file_(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (!file_) kernel::throw_errno("cannot open " + path);
  }

  // Passes on some of what is there. False if that was all.
  bool drain(const Visitor& visit) {
    constexpr std::size_t most_at_once = 1 << 16;
    std::array<char, 8192> piece{};
    ssize_t count = 1;
    while (text_.size() < most_at_once &&
           (count = read(file_.get(), piece.data(), piece.size())) > 0)
      text_.append(piece.data(), static_cast<std::size_t>(count));
    if (count < 0 && errno != EAGAIN) kernel::throw_errno("cannot read the trace");
    const auto end = text_.rfind('\n');
    if (end == std::string::npos) return false;
    const std::string_view lines(text_.data(), end + 1);
    lost_ += count_lost(lines);
    visit(lines);
    text_.erase(0, lines.size());
    return count > 0;
  }

  std::uint64_t lost() const { return lost_; }

 private:
  kernel::FileDescriptor file_;
  std::string text_;
  std::uint64_t lost_ = 0;
};

// A signal that our parent left ignored, as nohup does, stays so.
std::vector<int> awaited_signals() {
  std::vector<int> numbers = {SIGCHLD};
  std::ranges::remove_copy_if(kernel::interruptions, std::back_inserter(numbers),
                              kernel::is_ignored);
  return numbers;
}

class Session {
 public:
  Session(const Invocation& invocation, const Request& request)
      : request_(request), buffer_(find_tracefs(request.tracer_name()), request.tracer_name()) {
    if (!invocation.arguments.empty())
      workload_.emplace(invocation.arguments, kernel::Workload::Output::inherited,
                        signals_.previous_mask());
    const auto pid = workload_ ? std::optional(workload_->pid()) : std::nullopt;
    for (const auto& thread : capture::resolve_target(machine_, request.target, pid).threads) {
      if (thread.tid != kernel::any_thread) threads_.push_back(thread.tid);
    }
    if (!threads_.empty() && !has_kernels_pids(machine_)) {
      throw Error(
          "ftrace chooses tasks by ids that this PID namespace does not show: run it outside the "
          "container, or with -a");
    }
    set_up(buffer_, request, threads_);
  }

  // Gives the number of events that were lost.
  std::uint64_t run(const Visitor& visit) {
    visit(kernel::text_of(buffer_.path_of("trace")));
    TracePipe pipe(buffer_.path_of("trace_pipe"));
    if (request_.delay.count() == 0) turn(true);
    start_workload();
    const auto start = Clock::now() + request_.delay;
    for (bool has_more = false; goes_on(has_more); has_more = pipe.drain(visit)) {
      if (!is_on_ && Clock::now() >= start) turn(true);
    }
    turn(false);
    while (pipe.drain(visit)) {
      // What was written before the end is still to be read.
    }
    return pipe.lost();
  }

  // A command that we end ourselves has not failed.
  int finish() {
    const int status = workload_ ? workload_->poll_exit().value_or(0) : 0;
    buffer_.restore();
    return is_interrupted_ ? 0 : status;
  }

 private:
  void turn(bool is_on) {
    is_on_ = is_on;
    buffer_.set("tracing_on", is_on ? "1" : "0");
  }

  void start_workload() {
    try {
      if (workload_) workload_->start();
    } catch (const std::system_error& error) {
      throw Error(error.what(), error.code().value() == ENOENT ? 127 : 126);
    }
  }

  // The kernel wakes a reader for every event or for half a buffer, so we go by the clock.
  bool goes_on(bool has_more) {
    constexpr int pause_in_milliseconds = 5;
    pollfd waiting{signals_.descriptor(), POLLIN, 0};
    poll(&waiting, 1, has_more ? 0 : pause_in_milliseconds);
    while (const auto signal = signals_.next())
      is_interrupted_ = is_interrupted_ || signal->number != SIGCHLD;
    if (is_interrupted_) return false;
    if (workload_) return !workload_->poll_exit();
    return has_more || threads_.empty() || is_target_alive();
  }

  bool is_target_alive() const {
    const auto lives = [&](int tid) {
      const auto status = kernel::task_status(machine_, tid);
      return status && !status->has_ended;
    };
    return std::ranges::any_of(request_.target.tids, lives) ||
           std::ranges::any_of(request_.target.pids, [&](int pid) {
             return lives(pid) || std::ranges::any_of(kernel::list_threads(machine_, pid), lives);
           });
  }

  const Request& request_;
  kernel::Machine machine_ = kernel::Machine::from_environment();
  kernel::SignalQueue signals_{awaited_signals()};
  TraceBuffer buffer_;
  std::optional<kernel::Workload> workload_;
  std::vector<int> threads_;
  bool is_on_ = false;
  bool is_interrupted_ = false;
};

}  // namespace

std::string find_tracefs(const std::string& tracer) {
  const kernel::Tracefs tracefs(kernel::Machine::from_environment());
  if (!tracefs.problem().empty()) throw Error(tracefs.problem());
  require_tracer(tracefs.root(), tracer);
  return tracefs.root();
}

int trace(const Invocation& invocation, const Request& request, const Visitor& visit) {
  Session session(invocation, request);
  if (const auto lost = session.run(visit); lost != 0) {
    invocation.host.warn(
        fmt::format("{} events were lost: trace fewer functions, or give a larger -m", lost));
  }
  return session.finish();
}

}  // namespace perfhost::ftrace
