#pragma once

#include "engine/capture/count/counter_set.hpp"
#include "engine/capture/open/control_channel.hpp"
#include "engine/capture/open/supervisor.hpp"

namespace perfhost::capture {

struct CountingRequest {
  using Milliseconds = std::chrono::milliseconds;

  std::vector<events::EventRequest> events;
  std::vector<std::string> workload;
  kernel::Workload::Output workload_output = kernel::Workload::Output::inherited;
  TargetRequest target;
  bool each_thread = false;                  // Of the whole system too, and not each CPU.
  std::optional<counts::Topology> topology;  // Or else it is read if an event needs it.
  CounterSettings counters;

  Milliseconds delay{};  // If negative, counting waits for the control channel.
  Milliseconds interval{};
  Milliseconds timeout{};
  std::uint64_t most_intervals = 0;

  std::function<void(const counts::Setup&)> on_start;  // Optional.
  // Called after each interval, the last and shorter one too.
  std::function<void(const counts::Setup&, const counts::Round&)> on_interval;
};

struct CountedRun {
  counts::Setup setup;
  counts::Round total;
  std::optional<kernel::CpuTimes> times;  // Of the workload, if that was the target.
  int exit_status = 0;
  int fatal_signal = 0;
};

// Counts until the workload or the target ends, the time is up, or a signal or command says so.
CountedRun count(const kernel::Machine& machine, const CountingRequest& request,
                 Supervisor& supervisor, ControlChannel& control, const Warn& warn);

}  // namespace perfhost::capture
