#include "grouping/rows.hpp"

#include <algorithm>

namespace perfhost::grouping {
namespace {

using profile::LocationId;
using profile::no_id;
using profile::no_stack;
using profile::StackId;

// The place of each sampled location and, if asked, of each frame. Keys see no others.
std::vector<TupleId> place_locations(profile::Recording& recording, KeySet& keys,
                                     const SampleSums& sums, bool with_frames) {
  std::vector<LocationId> wanted;
  std::vector<TupleId> places;
  const auto want = [&](LocationId location) {
    if (location >= places.size()) places.resize(recording.catalog().locations.size(), no_id);
    if (std::exchange(places[location], Tuples::empty) == no_id) wanted.push_back(location);
  };
  sums.for_each([&](const Tally::Key& key, Weight /*weight*/) { want(key.leaf); });
  const auto& stacks = recording.catalog().stacks;
  for (StackId stack = 1; with_frames && stack < stacks.size(); ++stack) {
    const auto [first, count] = recording.names().expand_inlines(stacks[stack].location);
    for (LocationId level = first; level < first + count; ++level) want(level);
  }
  const auto found = keys.places_of(wanted);
  for (std::size_t index = 0; index < wanted.size(); ++index) places[wanted[index]] = found[index];
  return places;
}

// The recording's stacks with inlined functions spelled out, and frames that look alike merged.
struct NamedStacks {
  struct Look {
    profile::SymbolId symbol;
    TupleId place;
  };

  NamedStacks(profile::Recording& recording, const std::vector<TupleId>& places, bool with_places) {
    const auto& stacks = recording.catalog().stacks;
    auto& names = recording.names();
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> look_ids;
    std::vector<std::uint32_t> look_of_location;
    const auto look_of = [&](LocationId location) {
      if (location >= look_of_location.size()) {
        look_of_location.resize(recording.catalog().locations.size(), no_id);
      }
      if (look_of_location[location] != no_id) return look_of_location[location];
      const Look look{names.symbol_of(location), with_places ? places[location] : Tuples::empty};
      const auto [entry, is_new] = look_ids.try_emplace(profile::pack(look.symbol, look.place),
                                                        static_cast<std::uint32_t>(looks.size()));
      if (is_new) looks.push_back(look);
      return look_of_location[location] = entry->second;
    };
    from_recorded.resize(stacks.size(), no_stack);
    for (StackId stack = 1; stack < stacks.size(); ++stack) {
      StackId named = from_recorded[stacks[stack].caller];
      const auto [first, count] = names.expand_inlines(stacks[stack].location);
      for (LocationId level = first + count; level-- != first;) {
        named = tree.intern(named, look_of(level));
      }
      from_recorded[stack] = named;
    }
  }

  std::vector<Look> looks;
  profile::StackTree tree;  // Its frames hold indexes of looks.
  std::vector<StackId> from_recorded;
};

}  // namespace

Rows::Rows(profile::Recording& recording, KeySet& keys, const RowSettings& settings)
    : settings_(settings) {
  SampleSums sums;
  while (const auto* batch = recording.next()) sums.add(*batch, keys.contexts_of(*batch));

  const auto places = place_locations(recording, keys, sums, settings.children);
  const NamedStacks named(recording, places, settings.children);
  sums.for_each([&](const Tally::Key& key, Weight weight) {
    paths_.add({key.event, key.context, places[key.leaf], named.from_recorded[key.stack]}, weight);
  });
  sums = {};

  std::vector<std::uint32_t> frames;
  std::vector<std::uint32_t> last_row_of_look(named.looks.size(), no_id);
  for (std::uint32_t path = 0; path < paths_.entries().size(); ++path) {
    const auto& [key, weight] = paths_.entries()[path];
    frames.clear();
    for (StackId stack = key.stack; stack != no_stack; stack = named.tree[stack].caller) {
      frames.push_back(named.tree[stack].location);
    }
    if (settings.callers_first) std::ranges::reverse(frames);
    const std::size_t first_frame = symbols_.size();
    if (settings.chains) {
      for (const auto look : frames) symbols_.push_back(named.looks[look].symbol);
    }

    const std::uint32_t own_row = row_for(key.event, key.context, key.leaf);
    rows_[own_row].self += weight;
    charge(own_row, path, first_frame);
    for (std::size_t depth = 0; settings.children && depth < frames.size(); ++depth) {
      auto& row = last_row_of_look[frames[depth]];
      if (row == no_id || rows_[row].event != key.event || rows_[row].context != key.context) {
        row = row_for(key.event, key.context, named.looks[frames[depth]].place);
      }
      charge(row, path, first_frame + depth);
    }
  }
}

std::uint32_t Rows::row_for(std::uint32_t event, TupleId context, TupleId place) {
  const std::uint32_t row = row_indexes_.add({event, context, place, no_stack}, {});
  if (row == rows_.size()) {
    rows_.push_back({event, context, place});
    states_.emplace_back();
  }
  return row;
}

void Rows::charge(std::uint32_t row, std::uint32_t path, std::size_t first_frame) {
  auto& state = states_[row];
  // A function that recurses is on the stack many times, but costs the sample once.
  if (std::exchange(state.last_path, path) == path) return;
  rows_[row].total += paths_.entries()[path].weight;
  if (!settings_.chains || first_frame == symbols_.size()) return;
  const auto count = static_cast<std::uint32_t>(symbols_.size() - first_frame);
  rows_[row].longest_chain = std::max(rows_[row].longest_chain, count);
  state.occurrences.push_back({static_cast<std::uint32_t>(first_frame), count, path});
}

std::vector<Chain> Rows::chains_of(std::uint32_t row) const {
  std::vector<Chain> chains;
  chains.reserve(states_[row].occurrences.size());
  for (const auto& occurrence : states_[row].occurrences) {
    chains.push_back({std::span(symbols_).subspan(occurrence.first, occurrence.count),
                      paths_.entries()[occurrence.path].weight});
  }
  return chains;
}

}  // namespace perfhost::grouping
