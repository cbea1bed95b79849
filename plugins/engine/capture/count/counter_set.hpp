#pragma once

#include "engine/capture/count/measurement.hpp"
#include "engine/capture/open/event_opener.hpp"
#include "os/workload.hpp"

namespace perfhost::capture {

struct CounterSettings {
  bool inherit = true;
  bool starts_at_exec = true;  // Where the target is a workload.
  std::function<void(const events::EventRequest&)> on_attempt;
};

// The open events of one run of `stat`.
class CounterSet {
 public:
  CounterSet(const kernel::Machine& machine, std::vector<events::EventRequest> events,
             const Target& target, const CounterSettings& settings);

  // As the kernel took them.
  std::vector<counts::CountedEvent> events() const;

  void enable(Start which) const;
  void disable() const;

  // The tools' readings come from the arguments.
  counts::Round read(std::chrono::nanoseconds elapsed, std::optional<kernel::CpuTimes> times) const;

 private:
  void open_clocks(const kernel::Machine& machine, const Target& target,
                   const CounterSettings& settings);
  std::map<std::pair<int, int>, std::uint64_t> times_on_cpus() const;  // By thread and CPU.

  kernel::RaisedFileLimit file_limit_;
  std::vector<events::EventRequest> requests_;
  std::vector<OpenedEvent> opened_;
  // None, or one event that never waits for a counter: it runs while its thread is on its CPU.
  std::vector<events::EventRequest> clock_requests_;
  std::vector<OpenedEvent> clocks_;
};

}  // namespace perfhost::capture
