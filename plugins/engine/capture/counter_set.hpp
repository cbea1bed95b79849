#pragma once

#include "capture/event_opener.hpp"
#include "counts/measurement.hpp"
#include "kernel/workload.hpp"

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

  void enable(Start which) const { enable_events(requests_, opened_, which); }
  void disable() const { disable_events(requests_, opened_); }

  // The tools' readings come from the arguments.
  counts::Round read(std::chrono::nanoseconds elapsed, std::optional<kernel::CpuTimes> times) const;

 private:
  kernel::RaisedFileLimit file_limit_;
  std::vector<events::EventRequest> requests_;
  std::vector<OpenedEvent> opened_;
};

}  // namespace perfhost::capture
