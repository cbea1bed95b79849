#include "memory_events.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "declared_events.hpp"

namespace perfhost::mem {
namespace {

constexpr std::uint32_t only_loads = PERFHOST_EVENT_SAMPLES_LOADS;
constexpr std::uint32_t only_stores = PERFHOST_EVENT_SAMPLES_STORES;
constexpr std::uint32_t both_kinds = only_loads | only_stores;

}  // namespace

MemoryEvents::MemoryEvents(const Host& host, LeastLatency least_latency) {
  events::EventCatalog catalog(host, kernel::Machine::from_environment());
  is_virtual_ = catalog.machine().is_virtual();
  has_core_pmu_ = std::ranges::any_of(catalog.devices(), &kernel::Pmu::is_core);
  for (const auto& event : declared_events(catalog, least_latency)) add(event);
  std::ranges::stable_sort(choices_, {}, &MemoryEvent::flags);
  if (least_latency && !choices_.empty() &&
      std::ranges::none_of(choices_, &MemoryEvent::has_threshold))
    throw UsageError("option --ldlat: this CPU has no threshold for the latency of loads");
}

void MemoryEvents::add(const MemoryEvent& event) {
  const auto same = std::ranges::find(choices_, event.name, &MemoryEvent::name);
  if (same == choices_.end()) return choices_.push_back(event);
  same->event += "," + event.event;
  same->has_threshold = same->has_threshold || event.has_threshold;
}

const MemoryEvent* MemoryEvents::find(std::uint32_t flags) const {
  const auto found = std::ranges::find(choices_, flags, &MemoryEvent::flags);
  return found != choices_.end() ? &*found : nullptr;
}

std::string MemoryEvents::for_kinds(bool loads, bool stores) const {
  if (!loads || !stores) return require(loads ? only_loads : only_stores);
  if (const auto* both = find(both_kinds)) return both->event;
  // Some CPUs sample loads alone.
  const auto* of_stores = find(only_stores);
  return require(only_loads) + (of_stores != nullptr ? "," + of_stores->event : "");
}

std::string MemoryEvents::translate(const std::string& typed) const {
  const auto named = std::ranges::find(choices_, typed, &MemoryEvent::name);
  if (named != choices_.end()) return named->event;
  for (const std::uint32_t flags : {only_loads, only_stores, both_kinds}) {
    if (typed == usual_name(flags)) return require(flags);
  }
  return typed;
}

std::string MemoryEvents::listing() const {
  if (choices_.empty()) throw Error(why_none());
  std::string text;
  for (const auto& choice : choices_)
    text += fmt::format("{:13}: available, as {}\n", choice.name, choice.event);
  return text;
}

std::string MemoryEvents::require(std::uint32_t flags) const {
  if (const auto* choice = find(flags)) return choice->event;
  throw Error(fmt::format("this CPU has no event {}. It has:\n{}", usual_name(flags),
                          listing().erase(listing().size() - 1)));
}

std::string MemoryEvents::why_none() const {
  const auto* cause =
      has_core_pmu_
          ? "this CPU's PMU has no mem-loads or mem-stores event, and there is no ibs_op or arm_spe"
      : is_virtual_ ? "this virtual machine has no PMU"
                    : "the kernel shows no PMU for this CPU";
  return fmt::format(
      "memory events are not supported: {}. Page faults have data addresses on any machine:\n"
      "  perfhost record -d -e page-faults -c 1 COMMAND\n  perfhost mem report",
      cause);
}

}  // namespace perfhost::mem
