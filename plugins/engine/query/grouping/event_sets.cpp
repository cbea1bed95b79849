#include "engine/query/grouping/event_sets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace perfhost::grouping {
namespace {

EventSet make_set(const query::Recording& recording, std::string_view name,
                  std::vector<std::uint32_t> events) {
  std::vector<std::string_view> names;
  names.reserve(events.size());
  for (const std::uint32_t event : events) names.emplace_back(recording.events()[event].name);
  if (names.size() == 1) return {std::string(names.front()), std::move(events)};
  return {fmt::format("{} {{ {} }}", name.empty() || name == "{anon_group}" ? "anon group" : name,
                      fmt::join(names, ", ")),
          std::move(events)};
}

}  // namespace

std::vector<EventSet> choose_event_sets(const query::Recording& recording,
                                        const std::vector<bool>& has_samples,
                                        std::optional<bool> together) {
  const auto count = static_cast<std::uint32_t>(recording.events().size());
  auto groups = recording.description().groups;
  if (together == false) groups.clear();
  std::vector<std::uint32_t> sampled;
  for (std::uint32_t event = 0; event < count; ++event) {
    if (has_samples[event]) sampled.push_back(event);
  }
  if (together == true && groups.empty() && !sampled.empty())
    return {make_set(recording, "", std::move(sampled))};
  std::vector<EventSet> sets;
  for (std::uint32_t event = 0; event < count;) {
    const auto group = groups[event];
    std::vector<std::uint32_t> members;
    do members.push_back(event++);
    while (event < count && members.size() < group.size);
    std::erase_if(members, [&](std::uint32_t member) { return recording.is_merged_away(member); });
    if (!members.empty()) sets.push_back(make_set(recording, group.name, std::move(members)));
  }
  return sets;
}

}  // namespace perfhost::grouping
