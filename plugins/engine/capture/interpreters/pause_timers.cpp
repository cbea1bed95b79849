#include "engine/capture/interpreters/pause_timers.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

perf_event_attr own_event(std::uint64_t config) {
  perf_event_attr attributes{
      .type = PERF_TYPE_SOFTWARE, .size = sizeof(attributes), .config = config};
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  return attributes;
}

}  // namespace

PauseTimers::PauseTimers(const kernel::Machine& machine, std::uint64_t period)
    : machine_(machine), period_(period) {
  for (const int cpu : machine.online_cpus()) {
    kernel::Counter owner(own_event(PERF_COUNT_SW_DUMMY), {.tid = getpid(), .cpu = cpu});
    kernel::RingBuffer buffer(owner.descriptor(), 1);
    rings_.push_back({cpu, std::move(owner), std::move(buffer)});
  }
}

kernel::Counter PauseTimers::open_timer(kernel::Site site) const {
  auto attributes = own_event(PERF_COUNT_SW_TASK_CLOCK);
  attributes.sample_period = period_;
  attributes.sample_type = PERF_SAMPLE_TID;
  attributes.wakeup_events = 1;
  attributes.inherit = attributes.remove_on_exec = 1;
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

void PauseTimers::add_process(int pid) {
  forget_ended();
  for (const int tid : kernel::list_threads(machine_, pid)) {
    try {
      for (const auto& ring : rings_)
        timers_.emplace_back(open_timer({tid, ring.cpu})).share_buffer_of(ring.owner);
    } catch (const std::system_error& error) {
      if (error.code().value() != ESRCH) throw;
    }
  }
}

std::vector<TargetThread> PauseTimers::Ring::take_due() {
  std::vector<TargetThread> due;
  buffer.mark();
  buffer.drain_to_mark([&](kernel::Record record) {
    if (record.type() != PERF_RECORD_SAMPLE) return 0;
    auto body = record.body();
    const TargetThread thread{body.i32(), body.i32()};
    if (std::ranges::count(due, thread.tid, &TargetThread::tid) == 0) due.push_back(thread);
    return 0;
  });
  return due;
}

}  // namespace perfhost::capture
