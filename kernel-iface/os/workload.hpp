#pragma once

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "os/file_descriptor.hpp"

namespace perfhost::kernel {

struct CpuTimes {
  std::chrono::nanoseconds user{};
  std::chrono::nanoseconds system{};
};

// A child process that waits before its exec, so that counters can be attached first.
class Workload {
 public:
  enum class Output { inherited, to_stderr };
  static constexpr const char* name_before_exec = "perf-exec";  // Scripts look for this name.

  Workload(const std::vector<std::string>& command, Output output, const sigset_t& blocked);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  ~Workload();  // Ends the child if it still runs.

  int pid() const { return pid_; }

  // Lets the child go. Throws std::system_error if its exec fails.
  void start();

  void signal(int number) const;

  // The exit status as a shell gives it: 128 plus the signal for a child that was killed.
  std::optional<int> poll_exit();
  std::optional<int> wait_for_exit(std::chrono::milliseconds patience);

  // Once it has ended. The times include those of the children that it waited for.
  int fatal_signal() const { return fatal_signal_; }
  CpuTimes cpu_times() const { return cpu_times_; }

 private:
  std::optional<int> reap(int options);

  std::string program_;
  int pid_ = -1;
  FileDescriptor channel_;
  std::optional<int> exit_status_;
  int fatal_signal_ = 0;
  CpuTimes cpu_times_;
};

}  // namespace perfhost::kernel
