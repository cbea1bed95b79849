#include "memory_events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/plugin.hpp>

#include "system/pmu.hpp"

namespace perfhost::mem {
namespace {

constexpr std::uint16_t usual_least_latency = 30;

void append(std::string& list, const std::string& event) {
  list += (list.empty() ? "" : ",") + event;
}

}  // namespace

MemoryEvents::MemoryEvents(const kernel::Machine& machine,
                           std::optional<std::uint16_t> least_latency)
    : is_virtual_(machine.is_virtual()) {
  bool heeds_latency = false;
  for (const auto& pmu : kernel::list_pmus(machine)) {
    has_arm_spe_ = has_arm_spe_ || pmu.name.starts_with("arm_spe");
    // From Linux 6.14 the kernel can filter for IBS, which cannot leave out anything itself.
    if (pmu.name == "ibs_op")
      both_.events = pmu.read_formats().contains("swfilt") ? "ibs_op/swfilt=1/" : "ibs_op//";
    if (!pmu.is_core) continue;
    has_core_pmu_ = true;
    const auto aliases = pmu.read_alias_names();
    const auto has = [&](std::string_view name) { return std::ranges::count(aliases, name) != 0; };
    // Intel's are precise and have a threshold. POWER's are neither.
    const bool is_intel = pmu.read_formats().contains("ldlat");
    if (has("mem-stores"))
      append(stores_.events, pmu.name + "/mem-stores/" + (is_intel ? "P" : ""));
    if (!has("mem-loads")) continue;
    heeds_latency = heeds_latency || is_intel;
    const auto threshold = fmt::format(",ldlat={}", least_latency.value_or(usual_least_latency));
    const auto loads = fmt::format("{}/mem-loads{}/", pmu.name, is_intel ? threshold : "");
    // From Sapphire Rapids on, loads have their latencies only under this leader.
    append(loads_.events, has("mem-loads-aux")
                              ? fmt::format("{{{}/mem-loads-aux/,{}}}:P", pmu.name, loads)
                              : loads + (is_intel ? "P" : ""));
  }
  if (least_latency && !heeds_latency && !(loads_.events + both_.events).empty())
    throw UsageError("option --ldlat: this CPU has no threshold for the latency of loads");
}

std::string MemoryEvents::for_kinds(bool loads, bool stores) const {
  if (!loads || !stores) return require(loads ? loads_ : stores_);
  if (!both_.events.empty()) return both_.events;
  // Some CPUs sample loads alone.
  return require(loads_) + (stores_.events.empty() ? "" : "," + stores_.events);
}

std::string MemoryEvents::translate(const std::string& typed) const {
  for (const auto* choice : {&loads_, &stores_, &both_}) {
    if (typed == choice->name) return require(*choice);
  }
  return typed;
}

std::string MemoryEvents::listing() const {
  std::string text;
  for (const auto* choice : {&loads_, &stores_, &both_}) {
    if (!choice->events.empty())
      text += fmt::format("{:13}: available, as {}\n", choice->name, choice->events);
  }
  if (text.empty()) throw Error(why_none());
  return text;
}

std::string MemoryEvents::require(const Choice& choice) const {
  if (!choice.events.empty()) return choice.events;
  throw Error(fmt::format("this CPU has no event {}. It has:\n{}", choice.name,
                          listing().erase(listing().size() - 1)));
}

std::string MemoryEvents::why_none() const {
  const auto* cause =
      has_arm_spe_ ? "this CPU writes them into an Arm SPE trace, which perfhost does not decode"
      : has_core_pmu_
          ? "this CPU's PMU has no mem-loads or mem-stores event, and there is no ibs_op"
      : is_virtual_ ? "this virtual machine has no PMU"
                    : "the kernel shows no PMU for this CPU";
  return fmt::format(
      "memory events are not supported: {}. Page faults have data addresses on any machine:\n"
      "  perfhost record -d -e page-faults -c 1 COMMAND\n  perfhost mem report",
      cause);
}

}  // namespace perfhost::mem
