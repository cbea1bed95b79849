// How long tasks waited for a CPU while they could have run.
#pragma once

#include "events.hpp"

namespace perfhost::sched {

struct LatencySettings {
  NumberSet cpus;
  bool by_task = false;
  bool counts_preemptions = true;
  std::string order = "avg,max,switch,runtime";
};

struct Delays {
  std::uint64_t runtime = 0;
  std::uint64_t switches = 0;
  std::uint64_t count = 0;  // A wait that began before the recording has no known length.
  std::uint64_t total = 0;
  std::uint64_t longest = 0;
  std::uint64_t longest_start = 0;

  std::uint64_t average() const { return count != 0 ? total / count : 0; }
  std::uint64_t longest_end() const { return longest_start + longest; }
  void add(const Delays& other);
};

// A task, or all those of one name.
struct LatencyRow {
  std::string name;
  std::int32_t tid;
  std::uint32_t tasks;
  Delays delays;
};

struct Latencies {
  std::vector<LatencyRow> rows;
  std::uint64_t wakeups = 0;
  std::uint64_t broken_switches = 0;  // The task that left was not the last to come in.
};

Latencies measure_latencies(Events& events, const LatencySettings& settings);

void print_latencies(const Host& host, const Latencies& latencies, const std::string& format);

}  // namespace perfhost::sched
