#include "engine/events/event_parser.hpp"

#include <algorithm>

#include "engine/events/event_lookup.hpp"
#include "engine/events/modifiers.hpp"

namespace perfhost::events {
namespace {

std::vector<EventRequest> resolve_group(EventCatalog& catalog, const GroupSyntax& group) {
  std::vector<EventRequest> members;
  bool spans_pmus = false;
  for (const auto& syntax : group.events) {
    auto [events, modifiers] = look_up(catalog, syntax);
    spans_pmus = spans_pmus || events.front().pmu != events.back().pmu;
    for (auto& event : events) {
      apply_modifiers(modifiers, group.modifiers, event);
      event.group_name = group.name;
      members.push_back(std::move(event));
    }
  }
  return group.has_braces ? make_groups(std::move(members), spans_pmus) : members;
}

}  // namespace

std::vector<EventRequest> parse_events(EventCatalog& catalog, std::string_view list) {
  try {
    std::vector<EventRequest> events;
    for (const auto& group : parse_event_list(list)) {
      std::ranges::move(resolve_group(catalog, group), std::back_inserter(events));
    }
    return events;
  } catch (const Mistake& mistake) {
    throw UsageError(mistake.shown_in(list));
  }
}

std::vector<EventRequest> make_groups(std::vector<EventRequest> members, bool by_pmu) {
  std::vector<std::string> pmus;
  for (const auto& event : members) {
    if (by_pmu && !event.pmu.empty() && std::ranges::count(pmus, event.pmu) == 0)
      pmus.push_back(event.pmu);
  }
  const auto group_of = [&](const EventRequest& event) {
    const auto found = std::ranges::find(pmus, event.pmu);
    return found != pmus.end() ? found - pmus.begin() : 0;
  };
  std::ranges::stable_sort(members, {}, group_of);
  for (std::size_t index = 1, leader = 0; index < members.size(); ++index) {
    auto& event = members[index];
    event.is_member = group_of(event) == group_of(members[leader]);
    if (!event.is_member) {
      leader = index;
      continue;
    }
    // A software event may lead events that only one kind of core has.
    if (members[leader].cpus.empty() && !event.is_uncore) members[leader].cpus = event.cpus;
    event.group_name.clear();
    // The kernel takes these from a leader alone, for its whole group.
    event.attributes.pinned = event.attributes.exclusive = 0;
  }
  return members;
}

}  // namespace perfhost::events
