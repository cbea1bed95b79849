#pragma once

#include <linux/perf_event.h>
#include <sys/resource.h>

#include <cstdint>
#include <utility>

#include "os/file_descriptor.hpp"

namespace perfhost::kernel {

constexpr int any_thread = -1;
constexpr int any_cpu = -1;

// Where an event is opened. Not both the thread and the CPU may be any.
struct Site {
  int tid = any_thread;
  int cpu = any_cpu;
  int cgroup = -1;  // The descriptor of its folder. It takes the place of the thread.
};

// A count, and the nanoseconds for which it was wanted and for which it had a counter.
struct Reading {
  std::uint64_t value = 0;
  std::uint64_t enabled = 0;
  std::uint64_t running = 0;
};

constexpr std::uint64_t reading_format =
    PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

// One event, opened at one site.
class Counter {
 public:
  // Throws std::system_error with the kernel's errno. Headers before Linux 6.3 lack `config3`.
  Counter(const perf_event_attr& attributes, Site site, const Counter* leader = nullptr,
          std::uint64_t config3 = 0);

  int descriptor() const { return file_.get(); }
  std::uint64_t id() const;
  void enable() const;
  void disable() const;
  void set_filter(const std::string& filter) const;
  void set_bpf_program(int program) const;  // It runs before each sample is written.

  // For one opened with `reading_format`. Nothing if it is pinned and has lost its counter.
  std::optional<Reading> read() const;

  // For one opened with PERF_FORMAT_LOST and no group format: the records that found no room.
  std::uint64_t lost_records() const;
  void pause_output(bool is_paused) const;

  // Sends this counter's records to the ring buffer of another on the same CPU.
  void share_buffer_of(const Counter& owner) const;

 private:
  FileDescriptor file_;
};

// In nanoseconds.
std::uint64_t read_clock(int clock);

// The errno of a call that the kernel itself would answer with EFAULT.
int probe_perf_event_open();

std::uint64_t open_file_limit();  // The hard one.

// A counter for each thread and CPU soon passes the usual soft limit of 1024. Make this after
// forking a workload, which should not inherit it.
class RaisedFileLimit {
 public:
  RaisedFileLimit();
  RaisedFileLimit(const RaisedFileLimit&) = delete;
  RaisedFileLimit& operator=(const RaisedFileLimit&) = delete;
  ~RaisedFileLimit() { setrlimit(RLIMIT_NOFILE, &previous_); }

 private:
  rlimit previous_{};
};

}  // namespace perfhost::kernel
