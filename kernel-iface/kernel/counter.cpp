#include "kernel/counter.hpp"

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace perfhost::kernel {

Counter::Counter(const perf_event_attr& attributes, int tid, int cpu) {
  auto writable = attributes;  // The kernel writes back the size that it expects.
  constexpr int no_group = -1;
  file_ = FileDescriptor(static_cast<int>(
      syscall(SYS_perf_event_open, &writable, tid, cpu, no_group, PERF_FLAG_FD_CLOEXEC)));
  if (!file_) throw_errno("perf_event_open");
}

std::uint64_t Counter::id() const {
  std::uint64_t value = 0;
  if (ioctl(file_.get(), PERF_EVENT_IOC_ID, &value) != 0) throw_errno("cannot get an event's id");
  return value;
}

void Counter::enable() const {
  if (ioctl(file_.get(), PERF_EVENT_IOC_ENABLE, 0) != 0) throw_errno("cannot enable an event");
}

void Counter::disable() const {
  if (ioctl(file_.get(), PERF_EVENT_IOC_DISABLE, 0) != 0) throw_errno("cannot disable an event");
}

void Counter::share_buffer_of(const Counter& owner) const {
  if (ioctl(file_.get(), PERF_EVENT_IOC_SET_OUTPUT, owner.descriptor()) != 0) {
    throw_errno("cannot share a ring buffer");
  }
}

void raise_open_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace perfhost::kernel
