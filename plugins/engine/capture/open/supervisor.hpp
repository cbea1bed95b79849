#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <utility>

#include "os/signal_queue.hpp"
#include "os/workload.hpp"

namespace perfhost::capture {

using Warn = std::function<void(const std::string&)>;

// Runs the workload, if there is one, and holds back the signals that end a measurement.
class Supervisor {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Supervisor(Warn warn, bool takes_switch_signal = false);

  // Forks the workload, which then waits. It takes the place of an earlier one.
  std::optional<int> prepare(const std::vector<std::string>& command,
                             kernel::Workload::Output output);
  void start();
  kernel::Workload* workload() const { return workload_.get(); }

  // Has the measurement end after so long, and the workload with it. Zero sets no end.
  void stop_after(std::chrono::milliseconds duration);
  Clock::time_point deadline() const { return deadline_; }
  bool is_time_up() const { return Clock::now() >= deadline_; }

  // Poll this, up to the deadline, and then ask `should_stop`.
  int descriptor() const { return signals_.descriptor(); }
  bool should_stop();
  bool take_switch_signal() { return std::exchange(has_switch_signal_, false); }  // SIGUSR2.
  bool was_interrupted() const { return interruption_.has_value(); }

  // Runs a command in the place of the workload, and gives its status.
  int run_to_end(const std::vector<std::string>& command);

  // Ends the workload if it still runs, and gives the status to exit with.
  int finish();

 private:
  Warn warn_;
  kernel::SignalQueue signals_;
  std::unique_ptr<kernel::Workload> workload_;
  std::optional<kernel::Signal> interruption_;
  Clock::time_point deadline_ = Clock::time_point::max();
  bool has_switch_signal_ = false;
};

}  // namespace perfhost::capture
