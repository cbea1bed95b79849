#include "engine/capture/open/supervisor.hpp"

#include <poll.h>

#include <perfhost/plugin.hpp>
#include <system_error>
#include <utility>

namespace perfhost::capture {
namespace {

std::vector<int> signals_to_catch(bool takes_switch_signal) {
  std::vector<int> numbers = {SIGINT, SIGQUIT, SIGTERM, SIGCHLD, SIGPIPE, SIGXFSZ};
  if (takes_switch_signal) numbers.push_back(SIGUSR2);
  if (!kernel::is_ignored(SIGHUP)) numbers.push_back(SIGHUP);  // nohup means carry on.
  return numbers;
}

}  // namespace

Supervisor::Supervisor(Warn warn, bool takes_switch_signal)
    : warn_(std::move(warn)), signals_(signals_to_catch(takes_switch_signal)) {}

std::optional<int> Supervisor::prepare(const std::vector<std::string>& command,
                                       kernel::Workload::Output output) {
  if (command.empty()) return std::nullopt;
  workload_ = std::make_unique<kernel::Workload>(command, output, signals_.previous_mask());
  return workload_->pid();
}

void Supervisor::start() {
  try {
    if (workload_) workload_->start();
  } catch (const std::system_error& error) {
    throw Error(error.what(), error.code().value() == ENOENT ? 127 : 126);  // As a shell does.
  }
}

void Supervisor::stop_after(std::chrono::milliseconds duration) {
  if (duration.count() != 0) deadline_ = Clock::now() + duration;
}

bool Supervisor::should_stop() {
  while (const auto signal = signals_.next()) {
    const int number = signal->number;
    if (number == SIGUSR2) has_switch_signal_ = true;
    if (number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGHUP)
      interruption_ = signal;
  }
  return interruption_ || is_time_up() || (workload_ && workload_->poll_exit());
}

int Supervisor::run_to_end(const std::vector<std::string>& command) {
  prepare(command, kernel::Workload::Output::inherited);
  start();
  // A command that cleans up after an interruption gets to end, unless there is another.
  const auto earlier = std::exchange(interruption_, std::nullopt);
  pollfd watched{descriptor(), POLLIN, 0};
  while (!should_stop()) poll(&watched, 1, -1);
  const int status = finish();
  if (earlier) interruption_ = earlier;
  return status;
}

int Supervisor::finish() {
  constexpr std::chrono::seconds patience(2);
  if (!workload_) return 0;
  if (const auto status = workload_->poll_exit(); status && !interruption_ && !is_time_up())
    return *status;
  // Ctrl-C reached the workload too, and it may be cleaning up.
  if (interruption_ && interruption_->from_terminal) workload_->wait_for_exit(patience);
  workload_->signal(SIGTERM);
  const int status = workload_->wait_for_exit(patience).value_or(0);
  if (!workload_->poll_exit()) {
    warn_("the workload, process " + std::to_string(workload_->pid()) + ", is still running");
  }
  // Being stopped on purpose is no failure.
  return status == 128 + SIGINT || status == 128 + SIGQUIT || status == 128 + SIGTERM ? 0 : status;
}

}  // namespace perfhost::capture
