#include "perf/counter.hpp"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <ctime>

namespace perfhost::kernel {

Counter::Counter(const perf_event_attr& attributes, Site site, const Counter* leader,
                 std::uint64_t config3) {
  constexpr std::uint32_t config3_offset = PERF_ATTR_SIZE_VER7;
  struct {
    perf_event_attr attributes;
    std::uint64_t room;
  } writable{attributes};  // The kernel writes back the size that it expects.
  if (config3 != 0) {
    std::memcpy(reinterpret_cast<char*>(&writable) + config3_offset, &config3, sizeof(config3));
    writable.attributes.size = config3_offset + sizeof(config3);
  }
  const bool in_cgroup = site.cgroup >= 0;
  file_ = FileDescriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &writable, in_cgroup ? site.cgroup : site.tid,
                               site.cpu, leader != nullptr ? leader->descriptor() : -1,
                               PERF_FLAG_FD_CLOEXEC | (in_cgroup ? PERF_FLAG_PID_CGROUP : 0))));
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

void Counter::set_filter(const std::string& filter) const {
  if (ioctl(file_.get(), PERF_EVENT_IOC_SET_FILTER, filter.c_str()) != 0) {
    throw_errno("the kernel refuses the filter '" + filter + "'");
  }
}

void Counter::set_bpf_program(int program) const {
  if (ioctl(file_.get(), PERF_EVENT_IOC_SET_BPF, program) != 0)
    throw_errno("the kernel refuses the BPF program that copies stacks");
}

std::optional<Reading> Counter::read() const {
  Reading reading;
  const auto size = file_.read_some({reinterpret_cast<char*>(&reading), sizeof(reading)});
  return size == sizeof(reading) ? std::optional(reading) : std::nullopt;
}

std::uint64_t Counter::lost_records() const {
  std::array<std::uint64_t, 5> words{};
  const auto size = file_.read_some({reinterpret_cast<char*>(words.data()), sizeof(words)});
  return size != 0 ? words.at(size / sizeof(std::uint64_t) - 1) : 0;
}

void Counter::pause_output(bool is_paused) const {
  if (ioctl(file_.get(), PERF_EVENT_IOC_PAUSE_OUTPUT, is_paused ? 1 : 0) != 0)
    throw_errno("cannot pause a ring buffer");
}

void Counter::share_buffer_of(const Counter& owner) const {
  if (ioctl(file_.get(), PERF_EVENT_IOC_SET_OUTPUT, owner.descriptor()) != 0) {
    throw_errno("cannot share a ring buffer");
  }
}

std::uint64_t read_clock(int clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 +
         static_cast<std::uint64_t>(now.tv_nsec);
}

int probe_perf_event_open() {
  syscall(SYS_perf_event_open, nullptr, 0, any_cpu, -1, 0);
  return errno;
}

std::uint64_t open_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_max;
}

RaisedFileLimit::RaisedFileLimit() {
  getrlimit(RLIMIT_NOFILE, &previous_);
  const rlimit raised{previous_.rlim_max, previous_.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
}

}  // namespace perfhost::kernel
