#include "engine/query/browsing/query.hpp"

#include <algorithm>

#include "engine/query/browsing/sample_store.hpp"

namespace perfhost::browsing {

std::vector<grouping::EventSet> Scene::event_sets() const {
  const auto sampled = source->sampled_events();
  auto sets = grouping::choose_event_sets(source->recording(), sampled, query.style.groups_events);
  std::erase_if(sets, [&](const grouping::EventSet& set) {
    return query.style.skips_empty &&
           std::ranges::none_of(set.events, [&](auto event) { return sampled[event]; });
  });
  return sets;
}

grouping::Layout Scene::layout() const {
  auto& recording = source->recording();
  auto request = query.layout;
  request.children = request.children && recording.has_stacks();
  auto made = make_layout(recording, request);
  if (made.branches && !recording.has_branches())
    throw Error("the samples have no branches, which record -b takes");
  return made;
}

}  // namespace perfhost::browsing
