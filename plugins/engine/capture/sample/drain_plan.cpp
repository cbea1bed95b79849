#include "engine/capture/sample/drain_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <perfhost/plugin.hpp>

#include "support/text_scanner.hpp"

namespace perfhost::capture {
namespace {

// With copies of stacks at 4 kHz, so many keep a thread busy for a twentieth of its time.
constexpr std::size_t rings_a_group = 8;

// Those that share the unit with this CPU, itself included.
std::vector<int> cpus_sharing(const kernel::Machine& machine, Draining::Unit unit, int cpu) {
  if (unit == Draining::Unit::none) return {};
  std::vector<std::string> lists;
  if (unit == Draining::Unit::core) lists = {machine.cpu_place(cpu).thread_siblings};
  if (unit == Draining::Unit::package) lists = {machine.cpu_place(cpu).socket_siblings};
  if (unit == Draining::Unit::node) {
    for (const auto& node : machine.nodes()) lists.push_back(node.cpus);
    if (lists.empty()) return machine.online_cpus();  // A kernel without NUMA.
  }
  for (const auto& list : lists) {
    if (list.empty()) continue;
    if (auto cpus = kernel::parse_cpu_list(list); std::ranges::binary_search(cpus, cpu))
      return cpus;
  }
  return {cpu};
}

}  // namespace

void Draining::parse_threads(std::string_view text) {
  const std::map<std::string_view, Unit> units = {
      {"cpu", Unit::cpu}, {"core", Unit::core}, {"package", Unit::package}, {"numa", Unit::node}};
  const auto unit = units.find(text);
  group = unit != units.end() ? unit->second : Unit::none;
  chosen.clear();
  if (unit != units.end()) return;
  TextScanner pairs(text);
  do {
    const auto pair = pairs.until(':');
    const auto slash = pair.find('/');
    if (slash == pair.npos)
      throw Error(fmt::format("expected cpu, core, package, numa or CPUS/CPUS, not '{}'", pair));
    Chosen next{kernel::parse_cpu_list(pair.substr(0, slash)),
                kernel::parse_cpu_list(pair.substr(slash + 1))};
    for (const auto& earlier : chosen) {
      if (const auto twice = std::ranges::find_first_of(next.cpus, earlier.cpus);
          twice != next.cpus.end())
        throw Error(fmt::format("CPU {} is given to two threads", *twice));
    }
    chosen.push_back(std::move(next));
  } while (!pairs.done());
}

std::vector<BufferPlace> plan_draining(const kernel::Machine& machine, const Draining& draining,
                                       std::span<const int> cpus) {
  for (const auto& [drained, runs_on] : draining.chosen) {
    if (const auto online = machine.online_cpus();
        !std::ranges::includes(online, drained) || !std::ranges::includes(online, runs_on))
      throw Error("--threads names a CPU that is not online");
  }
  std::vector<BufferPlace> places;
  std::map<std::vector<int>, std::size_t> groups;
  for (const int cpu : cpus) {
    const auto chosen = std::ranges::find_if(draining.chosen, [cpu](const auto& each) {
      return std::ranges::count(each.cpus, cpu) != 0;
    });
    const bool is_chosen = chosen != draining.chosen.end();
    auto key = is_chosen ? chosen->cpus : cpus_sharing(machine, draining.group, cpu);
    if (key.empty()) key = {-1, static_cast<int>(places.size() / rings_a_group)};
    places.push_back({groups.try_emplace(std::move(key), groups.size()).first->second,
                      is_chosen ? chosen->runs_on : cpus_sharing(machine, draining.affinity, cpu)});
  }
  return places;
}

}  // namespace perfhost::capture
