#include "definitions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <perfhost/plugin.hpp>

namespace perfhost {

std::string tracefs_definitions(const std::vector<probes::PlannedProbe>& probes) {
  std::string text;
  for (const auto& each : probes) text.append(each.probe.definition()) += '\n';
  return text;
}

std::string boot_definitions(const std::vector<probes::PlannedProbe>& probes) {
  std::map<std::string, std::vector<std::string>> places;  // By event.
  for (const auto& [probe, description, request] : probes) {
    if (probe.kind != kernel::ProbeKind::kernel)
      throw UsageError("--bootconfig is for the kernel's probes, so it takes no -x");
    auto words = probe.arguments;
    words.insert(words.begin(), probe.place + (probe.on_return ? "%return" : ""));
    places[probe.name].push_back(fmt::format("'{}'", fmt::join(words, " ")));
  }
  std::string text;
  for (const auto& [name, list] : places)
    text += fmt::format("ftrace.event.kprobes.{}.probes = {}\n", name, fmt::join(list, ", "));
  return text;
}

}  // namespace perfhost
