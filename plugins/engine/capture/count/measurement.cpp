#include "engine/capture/count/measurement.hpp"

#include <algorithm>

namespace perfhost::counts {

Topology read_topology(const kernel::Machine& machine) {
  Topology topology;
  for (const int cpu : machine.online_cpus()) {
    const auto place = machine.cpu_place(cpu);
    topology[cpu] = {place.socket, place.die, place.core, 0, place.cluster};
  }
  for (const auto& node : machine.nodes()) {
    if (node.cpus.empty()) continue;
    for (const int cpu : kernel::parse_cpu_list(node.cpus)) topology[cpu].node = node.number;
  }
  return topology;
}

bool may_be_multiplexed(const perf_event_attr& attributes) {
  return attributes.type != PERF_TYPE_SOFTWARE && attributes.type != PERF_TYPE_TRACEPOINT &&
         attributes.type != PERF_TYPE_BREAKPOINT;
}

Round difference(const Setup& setup, Round later, const Round& earlier) {
  const auto subtract = [](std::uint64_t& total, std::uint64_t before) {
    total -= std::min(total, before);
  };
  later.elapsed -= earlier.elapsed;
  for (std::size_t event = 0; event < earlier.readings.size(); ++event) {
    if (setup.events[event].request.is_snapshot) continue;
    for (std::size_t site = 0; site < earlier.readings[event].size(); ++site) {
      auto& reading = later.readings[event][site];
      const auto& before = earlier.readings[event][site];
      subtract(reading.value, before.value);
      subtract(reading.enabled, before.enabled);
      subtract(reading.running, before.running);
    }
  }
  return later;
}

}  // namespace perfhost::counts
