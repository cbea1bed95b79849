#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <utility>

#include "kernel/file_descriptor.hpp"

namespace perfhost::kernel {

constexpr int any_thread = -1;

// One event, opened on one CPU for one thread or for all.
class Counter {
 public:
  // Throws std::system_error with the kernel's errno.
  Counter(const perf_event_attr& attributes, int tid, int cpu);

  int descriptor() const { return file_.get(); }
  std::uint64_t id() const;
  void enable() const;
  void disable() const;

  // Sends this counter's records to the ring buffer of another on the same CPU.
  void share_buffer_of(const Counter& owner) const;

 private:
  FileDescriptor file_;
};

// A counter for each thread and CPU soon passes the usual soft limit of 1024.
void raise_open_file_limit();

}  // namespace perfhost::kernel
