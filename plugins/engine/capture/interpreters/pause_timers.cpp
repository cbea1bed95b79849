#include "engine/capture/interpreters/pause_timers.hpp"

#include <poll.h>
#include <unistd.h>

#include <ctime>
#include <system_error>

namespace perfhost::capture {
namespace {

perf_event_attr own_event(std::uint64_t config) {
  perf_event_attr attributes{
      .type = PERF_TYPE_SOFTWARE, .size = sizeof(attributes), .config = config};
  attributes.exclude_kernel = attributes.exclude_hv = attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  return attributes;
}

}  // namespace

PauseTimers::PauseTimers(const kernel::Machine& machine, std::uint64_t period) : period_(period) {
  for (const int cpu : machine.online_cpus()) {
    kernel::Counter owner(own_event(PERF_COUNT_SW_DUMMY), {.tid = getpid(), .cpu = cpu});
    kernel::RingBuffer buffer(owner.descriptor(), 1);
    rings_.push_back({cpu, std::move(owner), std::move(buffer)});
  }
}

kernel::Counter PauseTimers::open_timer(kernel::Site site, bool inherits) const {
  auto attributes = own_event(PERF_COUNT_SW_TASK_CLOCK);
  attributes.sample_period = period_;
  attributes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  attributes.wakeup_events = 1;
  attributes.inherit = inherits;
  attributes.remove_on_exec = 1;
  try {
    return {attributes, site};
  } catch (const std::system_error& error) {
    if (error.code().value() != EINVAL) throw;
    attributes.remove_on_exec = 0;  // It is from Linux 5.13.
    return {attributes, site};
  }
}

void PauseTimers::forget_ended() {
  std::erase_if(timers_, [](const kernel::Counter& timer) {
    pollfd state{timer.descriptor(), 0, 0};
    return poll(&state, 1, 0) == 1;
  });
}

void PauseTimers::add_threads(std::span<const int> tids, bool inherits) {
  forget_ended();
  for (const int tid : tids) {
    try {
      for (const auto& ring : rings_)
        timers_.emplace_back(open_timer({tid, ring.cpu}, inherits)).share_buffer_of(ring.owner);
    } catch (const std::system_error& error) {
      if (error.code().value() != ESRCH) throw;
    }
  }
}

std::vector<PauseTimers::Ring::Due> PauseTimers::Ring::take_due() {
  std::vector<Due> due;
  buffer.mark();
  buffer.drain_to_mark([&](kernel::Record record) {
    if (record.type() != PERF_RECORD_SAMPLE) return 0;
    auto body = record.body();
    const TargetThread thread{body.i32(), body.i32()};
    std::erase_if(due, [&](const Due& earlier) { return earlier.thread.tid == thread.tid; });
    due.push_back({thread, body.u64()});
    return 0;
  });
  return due;
}

}  // namespace perfhost::capture
