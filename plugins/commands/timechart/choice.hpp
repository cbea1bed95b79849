// Which lanes a chart has.
#pragma once

#include <perfhost/options.hpp>
#include <perfhost/profile.hpp>

#include "chart.hpp"

namespace perfhost::timechart {

struct Choice {
  bool only_power = false;
  bool only_tasks = false;
  std::size_t least_tasks = 15;
  std::vector<std::string> processes;  // Names or ids.
  bool by_topology = false;
  bool skips_eagain = false;
  std::uint64_t merge_distance = 1000;

  void declare(Options& options);
  void check() const;
};

struct Lanes {
  std::vector<std::int32_t> cpus;
  std::vector<const Task*> tasks;
  std::size_t hidden_tasks = 0;
};

// Also drops and merges the chart's calls. Throws for a process that it lacks.
Lanes choose_lanes(Chart& chart, const Profile& profile, const Choice& choice);

// In nanoseconds, which a bare number is.
std::uint64_t parse_time(std::string_view text);

std::uint64_t time_in(const Task& task, Activity activity);

}  // namespace perfhost::timechart
