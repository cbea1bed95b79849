#include "engine/query/grouping/rows.hpp"

#include <algorithm>

namespace perfhost::grouping {
namespace {


// The place of each sampled location and, if asked, of each frame. Keys see no others.
std::vector<TupleId> place_locations(query::Recording& recording, KeySet& keys,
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
    FrameName name;
    TupleId place;
    bool is_accepted;
  };

  NamedStacks(query::Recording& recording, FrameNames& frame_names, Selector& selector,
              const std::vector<TupleId>& places, bool with_places) {
    const auto& stacks = recording.catalog().stacks;
    auto& names = recording.names();
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> look_ids;
    std::vector<std::uint32_t> look_of_location;
    const auto look_of = [&](LocationId location) {
      if (location >= look_of_location.size()) {
        look_of_location.resize(recording.catalog().locations.size(), no_id);
      }
      if (look_of_location[location] != no_id) return look_of_location[location];
      const Look look{frame_names.name_of(location), with_places ? places[location] : Tuples::empty,
                      selector.accepts_code(location)};
      const auto [entry, is_new] = look_ids.try_emplace(pack(look.name, look.place),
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

  const Look& look(StackId frame) const { return looks[tree[frame].location]; }

  std::vector<FrameName> name_by_frame() const {
    std::vector<FrameName> names(tree.size());
    for (StackId frame = 1; frame < tree.size(); ++frame) names[frame] = look(frame).name;
    return names;
  }

  // Each frame's position in a depth-first walk.
  std::vector<std::uint32_t> preorder() const {
    std::vector<std::uint32_t> sizes(tree.size(), 1);
    for (auto frame = static_cast<StackId>(tree.size()); --frame != no_stack;) {
      sizes[tree[frame].caller] += sizes[frame];
    }
    std::vector<std::uint32_t> positions(tree.size());
    std::vector<std::uint32_t> taken(tree.size(), 1);
    for (StackId frame = 1; frame < tree.size(); ++frame) {
      const StackId caller = tree[frame].caller;
      positions[frame] = positions[caller] + taken[caller];
      taken[caller] += sizes[frame];
    }
    return positions;
  }

  std::vector<Look> looks;
  model::StackTree tree;  // Its frames hold indexes of looks.
  std::vector<StackId> from_recorded;
};

// Sums again by place and named stack, and puts stacks with the same callers next to each other.
std::vector<Tally::Entry> merge_alike(const SampleSums& sums, const std::vector<TupleId>& places,
                                      const NamedStacks& named, Selector& selector) {
  const auto positions = named.preorder();
  struct Sorted {
    std::uint64_t owner;
    std::uint64_t path;
    Tally::Entry entry;
  };
  std::vector<Sorted> all;
  sums.for_each([&](Tally::Key key, Weight weight) {
    if (!selector.mark(key)) return;
    key.leaf = places[key.leaf];
    key.stack = named.from_recorded[key.stack];
    all.push_back({pack(key.event, key.context),
                   pack(positions[key.stack], key.leaf),
                   {key, weight}});
  });
  std::ranges::sort(all, {}, [](const Sorted& each) { return std::pair(each.owner, each.path); });
  std::vector<Tally::Entry> merged;
  for (const auto& each : all) {
    if (merged.empty() || merged.back().key != each.entry.key) merged.push_back({each.entry.key});
    merged.back().weight += each.entry.weight;
  }
  return merged;
}

}  // namespace

Rows::Rows(query::Recording& recording, KeySet& keys, const RowSettings& settings)
    : settings_(settings), frame_names_(recording, settings.frames) {
  Selector selector(recording, settings.selection, settings.by_mode);
  auto sums = settings.read ? settings.read(selector) : selector.read(keys);
  places_ = place_locations(recording, keys, sums, settings.children);
  const NamedStacks named(recording, frame_names_, selector, places_, settings.children);
  const auto entries = merge_alike(std::exchange(sums, {}), places_, named, selector);
  if (settings.chains) paths_ = Paths(named.name_by_frame());

  charged_.resize(recording.events().size());
  std::vector<StackId> frames;
  std::vector<std::uint32_t> last_row_of_look(named.looks.size(), no_id);
  for (std::uint32_t path = 0; path < entries.size(); ++path) {
    const auto& [key, weight] = entries[path];
    frames.clear();
    for (StackId frame = key.stack; frame != no_stack; frame = named.tree[frame].caller) {
      frames.push_back(frame);
    }
    if (settings.callers_first) std::ranges::reverse(frames);
    if (settings.chains) paths_.add(frames, weight);

    const std::uint32_t event = key.event & event_mask;
    const std::uint32_t own_row = row_for(event, key.context, key.leaf);
    bool is_charged = (key.event & (rejected_mark | rejected_code_mark)) == 0;
    add_own(own_row, entries[path], !is_charged);
    if (is_charged) charge(own_row, path, weight, 0);
    const bool charges_callers = settings.children && (key.event & rejected_mark) == 0;
    for (std::uint32_t depth = 0; charges_callers && depth < frames.size(); ++depth) {
      const auto& look = named.look(frames[depth]);
      if (!look.is_accepted) continue;
      auto& row = last_row_of_look[named.tree[frames[depth]].location];
      if (row == no_id || rows_[row].event != event || rows_[row].context != key.context) {
        row = row_for(event, key.context, look.place);
      }
      charge(row, path, weight, depth);
      is_charged = true;
    }
    if (is_charged) charged_[event] += weight;
  }
}

void Rows::add_own(std::uint32_t row, const Tally::Entry& entry, bool is_rejected) {
  (is_rejected ? rows_[row].rejected : rows_[row].self) += entry.weight;
  if (settings_.by_mode)
    modes_[{row, is_rejected}].at(entry.key.event >> mode_mark_shift) += entry.weight.period;
}

PeriodByMode Rows::modes_of(std::uint32_t row, bool rejected) const {
  const auto found = modes_.find({row, rejected});
  return found != modes_.end() ? found->second : PeriodByMode{};
}

std::uint32_t Rows::row_for(std::uint32_t event, TupleId context, TupleId place) {
  const std::uint32_t row = row_indexes_.add({event, context, place, no_stack}, {});
  if (row == rows_.size()) {
    rows_.push_back({event, context, place});
    states_.emplace_back();
  }
  return row;
}

void Rows::charge(std::uint32_t row, std::uint32_t path, const Weight& weight,
                  std::uint32_t depth) {
  auto& state = states_[row];
  // A function that recurses is on the stack many times, but costs the sample once.
  if (std::exchange(state.last_path, path) == path) return;
  rows_[row].total += weight;
  if (!settings_.chains || depth == paths_.frames(path).size()) return;
  const auto frames = paths_.frames(path).subspan(depth);
  rows_[row].longest_chain =
      std::max(rows_[row].longest_chain, static_cast<std::uint32_t>(frames.size()));
  const bool same_frame = std::exchange(state.last_frame, frames.front()) == frames.front();
  if (same_frame && state.chains.back().end == path && state.chains.back().depth == depth) {
    ++state.chains.back().end;
  } else {
    state.chains.push_back({path, path + 1, depth});
  }
}

}  // namespace perfhost::grouping
