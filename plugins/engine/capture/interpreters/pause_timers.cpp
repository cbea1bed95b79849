#include "engine/capture/interpreters/pause_timers.hpp"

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

const kernel::Counter& PauseTimers::owner_of_ring(int cpu) {
  if (const auto known = rings_.find(cpu); known != rings_.end()) return known->second.owner;
  kernel::Counter owner(own_event(PERF_COUNT_SW_DUMMY), {.tid = 0, .cpu = cpu});
  kernel::RingBuffer buffer(owner.descriptor(), 1);
  return rings_.emplace(cpu, Ring{std::move(owner), std::move(buffer)}).first->second.owner;
}

void PauseTimers::forget_ended() {
  std::erase_if(timers_, [](const kernel::Counter& timer) {
    pollfd state{timer.descriptor(), 0, 0};
    return poll(&state, 1, 0) == 1;
  });
}

void PauseTimers::add_process(int pid) {
  forget_ended();
  const auto cpus = machine_.online_cpus();
  for (const int tid : kernel::list_threads(machine_, pid)) {
    try {
      for (const int cpu : cpus) {
        const auto& owner = owner_of_ring(cpu);
        timers_.emplace_back(open_timer({tid, cpu})).share_buffer_of(owner);
      }
    } catch (const std::system_error& error) {
      if (error.code().value() != ESRCH) throw;
    }
  }
}

std::vector<pollfd> PauseTimers::descriptors() const {
  std::vector<pollfd> all;
  all.reserve(rings_.size());
  for (const auto& [cpu, ring] : rings_) all.push_back({ring.owner.descriptor(), POLLIN, 0});
  return all;
}

std::vector<TargetThread> PauseTimers::take_due() {
  std::vector<TargetThread> due;
  for (auto& [cpu, ring] : rings_) {
    ring.buffer.mark();
    ring.buffer.drain_to_mark([&](kernel::Record record) {
      if (record.type() != PERF_RECORD_SAMPLE) return 0;
      auto body = record.body();
      const TargetThread thread{body.i32(), body.i32()};
      if (std::ranges::count(due, thread.tid, &TargetThread::tid) == 0) due.push_back(thread);
      return 0;
    });
  }
  return due;
}

}  // namespace perfhost::capture
