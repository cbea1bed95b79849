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

struct Group {
  std::string_view name;
  std::uint32_t size = 1;
};

// By leader. Damage leaves the events apart.
std::map<std::uint32_t, Group> recorded_groups(const perfdata::Metadata& metadata) {
  std::map<std::uint32_t, Group> groups;
  try {
    auto reader = metadata.feature(perfdata::Feature::groups);
    for (std::uint32_t left = reader ? reader->u32() : 0; reader && left != 0; --left) {
      const auto name = reader->counted_text();
      const std::uint32_t leader = reader->u32();
      groups[leader] = {name, reader->u32()};
    }
  } catch (const kernel::MalformedData&) {
    groups.clear();
  }
  return groups;
}

}  // namespace

std::vector<EventSet> choose_event_sets(const query::Recording& recording,
                                        const std::vector<bool>& has_samples,
                                        std::optional<bool> together) {
  const auto& metadata = recording.reader().metadata();
  const auto count = static_cast<std::uint32_t>(metadata.events.size());
  auto groups = together == false ? std::map<std::uint32_t, Group>() : recorded_groups(metadata);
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
