#include "engine/capture/count/counting_run.hpp"

#include <poll.h>

#include <algorithm>
#include <array>

#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;
constexpr auto no_deadline = Clock::time_point::max();

// Only a counter with a ring buffer tells when its thread ends, so procfs is asked.
constexpr auto liveness_interval = 50ms;

Target choose_target(const kernel::Machine& machine, const CountingRequest& request,
                     std::optional<int> workload) {
  auto target = resolve_target(machine, request.target, workload);
  if (target.kind == Target::Kind::system && request.each_thread) {
    target.threads.clear();
    for (const int pid : kernel::list_processes(machine)) {
      for (const int tid : kernel::list_threads(machine, pid)) target.threads.push_back({pid, tid});
    }
  } else if (target.kind == Target::Kind::system) {
    return target;
  }
  if (request.target.cpus.empty()) target.cpus = {kernel::any_cpu};
  return target;
}

CounterSettings counter_settings(const CountingRequest& request) {
  auto settings = request.counters;
  settings.starts_at_exec = request.delay == 0ms;
  return settings;
}

class Run {
 public:
  Run(const kernel::Machine& machine, const CountingRequest& request, Supervisor& supervisor,
      ControlChannel& control, const Warn& warn)
      : machine_(machine),
        request_(request),
        supervisor_(supervisor),
        control_(control),
        warn_(warn),
        target_(choose_target(machine, request,
                              supervisor.prepare(request.workload, request.workload_output))),
        counters_(machine, request.events, target_, counter_settings(request)),
        result_{describe()} {}

  CountedRun run() {
    if (request_.on_start) request_.on_start(result_.setup);
    if (request_.delay == 0ms) counters_.enable(Start::all_but_workloads);
    start_ = Clock::now();
    supervisor_.start();
    if (request_.delay > 0ms) {
      wait_until(start_ + request_.delay);
      counters_.enable(Start::all);
      start_ = Clock::now();
    }
    const auto deadline = request_.timeout > 0ms ? start_ + request_.timeout : no_deadline;
    const bool has_intervals = request_.interval > 0ms;
    for (std::uint64_t number = 1;; ++number) {
      const auto end = has_intervals ? next_interval_end() : no_deadline;
      if (!wait_until(std::min(end, deadline)) || end >= deadline ||
          number == request_.most_intervals)
        break;
      request_.on_interval(result_.setup, counters_.read(Clock::now() - start_, {}));
    }
    finish();
    if (has_intervals) request_.on_interval(result_.setup, result_.total);
    return std::move(result_);
  }

 private:
  counts::Setup describe() const {
    counts::Setup setup{counters_.events()};
    for (const auto& [pid, tid] : target_.threads) {
      if (tid == kernel::any_thread) continue;
      const auto status = request_.each_thread ? kernel::task_status(machine_, tid) : std::nullopt;
      setup.thread_names[tid] = status ? status->name : "";
    }
    if (request_.topology) {
      setup.topology = *request_.topology;
    } else if (std::ranges::any_of(request_.events, [](const auto& event) {
                 return event.per_package || event.per_core;
               })) {
      setup.topology = counts::read_topology(machine_);
    }
    return setup;
  }

  // On a fixed grid, so that the intervals do not drift, and a stall brings no burst of them.
  Clock::time_point next_interval_end() const {
    return start_ + ((Clock::now() - start_) / request_.interval + 1) * request_.interval;
  }

  // False if the run is over first.
  bool wait_until(Clock::time_point time) {
    const bool watches_tasks = request_.target.names_tasks();
    for (;;) {
      if (is_stopped_ || supervisor_.should_stop() || (watches_tasks && !has_live_tasks()))
        return false;
      const auto left = std::min<std::chrono::nanoseconds>(time - Clock::now(),
                                                           watches_tasks ? liveness_interval : 1h);
      if (left <= 0ns) return true;
      std::array<pollfd, 2> watched = {
          {{supervisor_.descriptor(), POLLIN}, {control_.descriptor(), POLLIN}}};
      const timespec patience{left / 1s, (left % 1s).count()};
      if (ppoll(watched.data(), watched.size(), &patience, nullptr) < 0 && errno != EINTR)
        kernel::throw_errno("poll");
      if (watched[1].revents != 0) obey();
    }
  }

  bool has_live_tasks() const {
    const auto is_live = [&](int tid) {
      const auto status = kernel::task_status(machine_, tid);
      return status && !status->has_ended;
    };
    return std::ranges::any_of(request_.target.tids, is_live) ||
           std::ranges::any_of(request_.target.pids, [&](int pid) {
             return is_live(pid) ||
                    std::ranges::any_of(kernel::list_threads(machine_, pid), is_live);
           });
  }

  void obey() {
    control_.serve({{"enable", [this] { counters_.enable(Start::all); }},
                    {"disable", [this] { counters_.disable(); }},
                    {"stop", [this] { is_stopped_ = true; }}},
                   warn_);
  }

  void finish() {
    const auto elapsed = Clock::now() - start_;
    counters_.disable();
    result_.exit_status = supervisor_.finish();
    std::optional<kernel::CpuTimes> times;
    if (auto* workload = supervisor_.workload(); workload != nullptr && workload->poll_exit()) {
      times = workload->cpu_times();
      if (result_.exit_status != 0) result_.fatal_signal = workload->fatal_signal();
    }
    if (target_.kind == Target::Kind::workload) result_.times = times;
    result_.total = counters_.read(elapsed, times);
  }

  const kernel::Machine& machine_;
  const CountingRequest& request_;
  Supervisor& supervisor_;
  ControlChannel& control_;
  const Warn& warn_;
  Target target_;
  CounterSet counters_;
  CountedRun result_;
  Clock::time_point start_;
  bool is_stopped_ = false;
};

}  // namespace

CountedRun count(const kernel::Machine& machine, const CountingRequest& request,
                 Supervisor& supervisor, ControlChannel& control, const Warn& warn) {
  return Run(machine, request, supervisor, control, warn).run();
}

}  // namespace perfhost::capture
