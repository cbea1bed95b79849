#include "engine/query/grouping/rows.hpp"

#include <algorithm>

#include "engine/base/parallel_sort.hpp"

namespace perfhost::grouping {
namespace {

// The place of each sampled location and, if asked, of each frame. Keys see no others.
std::vector<TupleId> place_locations(query::Recording& recording, KeySet& keys,
                                     std::span<const StackSum> sums, bool with_frames) {
  std::vector<LocationId> wanted;
  std::vector<TupleId> places;
  const auto want = [&](LocationId location) {
    if (location >= places.size()) places.resize(recording.catalog().locations.size(), no_id);
    if (std::exchange(places[location], Tuples::empty) == no_id) wanted.push_back(location);
  };
  for (const auto& sum : sums) want(LocationId(sum.location));
  for (const LocationId frame :
       with_frames ? frame_locations(recording.catalog()) : std::vector<LocationId>()) {
    for (const LocationId level : recording.names().expand_inlines(frame)) want(level);
  }
  const auto found = keys.places_of(wanted);
  for (std::size_t index = 0; index < wanted.size(); ++index) places[wanted[index]] = found[index];
  return places;
}

// Sums again, with places for locations and nodes of the tree for stacks. Those with the same
// callers come next to each other.
void merge_alike(std::vector<StackSum>& sums, const std::vector<TupleId>& places,
                 const ShownStacks& shown, Selector& selector, Executor& executor) {
  constexpr std::size_t each = 1 << 14;
  std::size_t kept = 0;
  for (auto& sum : sums) {
    if (selector.mark(sum)) sums[kept++] = sum;
  }
  sums.resize(kept);
  const auto positions = shown.tree.preorder();
  std::vector<std::uint32_t> nodes(positions.size());
  executor.for_each_range(nodes.size(), each, [&](std::size_t node, std::size_t end) {
    for (; node < end; ++node) nodes[positions[node]] = static_cast<std::uint32_t>(node);
  });
  executor.for_each_range(sums.size(), each, [&](std::size_t first, std::size_t end) {
    for (auto& sum : std::span(sums).subspan(first, end - first)) {
      sum.location = places[sum.location];
      sum.stack = positions[shown.from_recorded[sum.stack]];
    }
  });
  sort_in_parallel(executor, sums, [](const StackSum& a, const StackSum& b) {
    return std::pair(pack(a.event, a.context), pack(a.stack, a.location)) <
           std::pair(pack(b.event, b.context), pack(b.stack, b.location));
  });
  kept = 0;
  for (const auto& sum : sums) {
    if (kept != 0 && sums[kept - 1].is_like(sum)) {
      sums[kept - 1].weight += sum.weight;
    } else {
      sums[kept++] = sum;
    }
  }
  sums.resize(kept);
  for (auto& sum : sums) sum.stack = nodes[sum.stack];
}

// A thread takes on so many paths at a time.
constexpr std::size_t paths_a_part = 1 << 13;

}  // namespace

Rows::Rows(query::Recording& recording, KeySet& keys, const RowSettings& settings)
    : settings_(settings), frame_names_(recording, settings.frames, settings.with_full_paths) {
  auto& executor = recording.source().executor();
  Selector selector(recording, settings.selection, settings.by_mode);
  auto entries = (settings.read ? settings.read(selector) : selector.read(keys)).take();
  places_ = place_locations(recording, keys, entries, settings.children);
  ShownStacks shown(recording, frame_names_, selector,
                    settings.children ? places_ : std::span<const TupleId>());
  merge_alike(entries, places_, shown, selector, executor);
  shown.from_recorded = std::vector<std::uint32_t>();
  if (settings.chains) lay_out_paths(entries, shown);

  charged_.resize(std::max(recording.events().size(), settings.event_count));
  by_event_.resize(charged_.size());
  const Charger::Settings charging{settings.children, settings.callers_first, settings.by_mode,
                                   settings.chains ? &paths_ : nullptr};
  PerThread<Charger> chargers(executor);
  RowIndex index;
  executor.for_each_in_order(
      (entries.size() + paths_a_part - 1) / paths_a_part,
      [&](std::size_t part) {
        const std::size_t first = part * paths_a_part;
        chargers.own(shown, charging)
            .charge(
                std::span(entries).subspan(first, std::min(paths_a_part, entries.size() - first)),
                static_cast<std::uint32_t>(first));
      },
      [&](std::size_t) { add(chargers.own(shown, charging), index); });
}

void Rows::lay_out_paths(std::span<const StackSum> entries, const ShownStacks& shown) {
  paths_ = Paths(shown.name_by_node());
  const auto depths = shown.depth_by_node();
  paths_.reserve(entries.size());
  for (const auto& entry : entries) paths_.add(depths[entry.stack], entry.weight);
  paths_.make_room();
}

void Rows::add(const Charger& part, RowIndex& index) {
  const auto number = static_cast<std::uint32_t>(chain_links_.size());
  chain_links_.push_back(part.links());
  std::vector<std::uint32_t> ids;
  for (std::size_t own = 0; own < part.rows().size(); ++own) {
    const auto& more = part.rows()[own];
    const std::uint32_t id =
        ids.emplace_back(index.find_or_add(rows_, more.event, more.context, more.place));
    if (id == last_lists_.size()) {
      by_event_[more.event].push_back(id);
      last_lists_.push_back(no_id);
    }
    auto& row = rows_[id];
    row.longest_chain = std::max(row.longest_chain, more.longest_chain);
    row.self += more.self;
    row.total += more.total;
    row.rejected += more.rejected;
    if (const std::uint32_t link = part.last_link(own); link != no_id) {
      chain_lists_.push_back({number, link, std::exchange(last_lists_[id], chain_lists_.size())});
    }
  }
  for (const auto& [event, weight] : part.charged()) charged_[event] += weight;
  for (const auto& [row, is_rejected, mode, period] : part.modes())
    modes_[{ids[row], is_rejected}].at(mode) += period;
}

std::vector<Chains> Rows::chains_of(std::uint32_t row) const {
  std::vector<Chains> all;
  for (std::uint32_t list = last_lists_[row]; list != no_id; list = chain_lists_[list].earlier) {
    const auto& links = chain_links_[chain_lists_[list].part];
    for (std::uint32_t link = chain_lists_[list].last_link; link != no_id;
         link = links[link].earlier)
      all.push_back(links[link].chains);
  }
  std::ranges::reverse(all);
  return all;
}

PeriodByMode Rows::modes_of(std::uint32_t row, bool rejected) const {
  const auto found = modes_.find({row, rejected});
  return found != modes_.end() ? found->second : PeriodByMode{};
}

}  // namespace perfhost::grouping
