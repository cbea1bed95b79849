#include "engine/query/grouping/shown_stacks.hpp"

namespace perfhost::grouping {

std::vector<LocationId> frame_locations(const model::Catalog& catalog) {
  std::vector<bool> is_frame(catalog.locations.size());
  for (const auto& [caller, location] : catalog.stacks.nodes().subspan(1))
    is_frame[location] = true;
  std::vector<LocationId> locations;
  for (LocationId id(0); id < is_frame.size(); ++id) {
    if (is_frame[id]) locations.push_back(id);
  }
  return locations;
}

ShownStacks::ShownStacks(query::Recording& recording, FrameNames& frame_names, Selector& selector,
                         std::span<const TupleId> places) {
  // The labels of each location, the outermost first.
  std::vector<std::uint32_t> spelled;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> spellings(
      recording.catalog().locations.size());
  Tuples label_ids;
  for (const LocationId location : frame_locations(recording.catalog())) {
    const auto expansion = recording.names().expand_inlines(location);
    spellings[location] = {spelled.size(), expansion.count};
    for (std::uint32_t number = expansion.count; number-- != 0;) {
      const LocationId level = expansion.level(number);
      const Label label{frame_names.name_of(level), places.empty() ? Tuples::empty : places[level],
                        selector.accepts_code(level)};
      spelled.push_back(label_ids.extend(label.place, label.name) - 1);
      if (spelled.back() == labels.size()) labels.push_back(label);
    }
  }

  const auto stacks = recording.catalog().stacks.nodes();
  from_recorded.resize(stacks.size(), CallTree::root);
  tree.reserve(stacks.size());
  // Waiting for memory is most of the cost, so each step is asked for some stacks ahead.
  constexpr std::size_t ahead = 8;
  for (std::size_t stack = 1; stack < stacks.size(); ++stack) {
    if (stack + 3 * ahead < stacks.size()) {
      __builtin_prefetch(&spellings[stacks[stack + 3 * ahead].label]);
      __builtin_prefetch(&from_recorded[stacks[stack + 3 * ahead].caller]);
      __builtin_prefetch(&spelled[spellings[stacks[stack + 2 * ahead].label].first]);
      const auto& soon = stacks[stack + ahead];
      if (soon.caller < stack)
        tree.prefetch(from_recorded[soon.caller], spelled[spellings[soon.label].first]);
    }
    std::uint32_t node = from_recorded[stacks[stack].caller];
    const auto [first, count] = spellings[stacks[stack].label];
    for (const std::uint32_t label : std::span(spelled).subspan(first, count))
      node = tree.callee(node, label);
    from_recorded[stack] = node;
  }
}

std::vector<FrameName> ShownStacks::name_by_node() const {
  std::vector<FrameName> names(tree.size());
  for (std::uint32_t node = 1; node < tree.size(); ++node)
    names[node] = labels[tree[node].label].name;
  return names;
}

std::vector<std::uint32_t> ShownStacks::depth_by_node() const {
  std::vector<std::uint32_t> depths(tree.size());
  for (std::uint32_t node = 1; node < tree.size(); ++node)
    depths[node] = depths[tree[node].caller] + 1;
  return depths;
}

}  // namespace perfhost::grouping
