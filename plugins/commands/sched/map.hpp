// A line for each switch, with a column for each CPU.
#pragma once

#include "events.hpp"

namespace perfhost::sched {

struct MapSettings {
  bool compact = false;
  NumberSet cpus;
  NumberSet marked_cpus;
  NumberSet marked_tasks;
  std::vector<std::string> names;
  bool matches_parts = false;

  void add_names(std::string_view list);
  bool admits(const Task& task) const;
};

void print_map(Events& events, const MapSettings& settings);

}  // namespace perfhost::sched
