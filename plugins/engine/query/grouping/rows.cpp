#include "engine/query/grouping/rows.hpp"

#include <algorithm>

namespace perfhost::grouping {
namespace {

// The place of each sampled location and, if asked, of each frame. Keys see no others.
std::vector<TupleId> place_locations(query::Recording& recording, KeySet& keys,
                                     const StackSums& sums, bool with_frames) {
  std::vector<LocationId> wanted;
  std::vector<TupleId> places;
  const auto want = [&](LocationId location) {
    if (location >= places.size()) places.resize(recording.catalog().locations.size(), no_id);
    if (std::exchange(places[location], Tuples::empty) == no_id) wanted.push_back(location);
  };
  for (const auto& sum : sums.all()) want(LocationId(sum.location));
  const auto& stacks = recording.catalog().stacks;
  for (StackId stack(1); with_frames && stack < stacks.size(); ++stack) {
    for (const LocationId level : recording.names().expand_inlines(stacks[stack].label))
      want(level);
  }
  const auto found = keys.places_of(wanted);
  for (std::size_t index = 0; index < wanted.size(); ++index) places[wanted[index]] = found[index];
  return places;
}

// The recording's stacks with inlined functions spelled out, and frames that show alike merged.
struct ShownStacks {
  struct Label {
    FrameName name;
    TupleId place;
    bool is_accepted;
  };

  ShownStacks(query::Recording& recording, FrameNames& frame_names, Selector& selector,
              const std::vector<TupleId>& places, bool with_places) {
    const auto& stacks = recording.catalog().stacks;
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> label_ids;
    Memo by_location;
    const auto add_label = [&](LocationId location) {
      const Label label{frame_names.name_of(location),
                        with_places ? places[location] : Tuples::empty,
                        selector.accepts_code(location)};
      const auto [entry, is_new] = label_ids.try_emplace(pack(label.name, label.place),
                                                         static_cast<std::uint32_t>(labels.size()));
      if (is_new) labels.push_back(label);
      return entry->second;
    };
    from_recorded.resize(stacks.size(), CallTree::root);
    for (StackId stack(1); stack < stacks.size(); ++stack) {
      std::uint32_t node = from_recorded[stacks[stack].caller];
      const auto expansion = recording.names().expand_inlines(stacks[stack].label);
      for (std::uint32_t number = expansion.count; number-- != 0;) {
        const LocationId level = expansion.level(number);
        node = tree.callee(node, by_location.get(level, [&] { return add_label(level); }));
      }
      from_recorded[stack] = node;
    }
  }

  std::vector<FrameName> name_by_node() const {
    std::vector<FrameName> names(tree.size());
    for (std::uint32_t node = 1; node < tree.size(); ++node)
      names[node] = labels[tree[node].label].name;
    return names;
  }

  std::vector<Label> labels;
  CallTree tree;
  std::vector<std::uint32_t> from_recorded;
};

// Sums again, with places for locations and nodes of the tree for stacks. Those with the same
// callers come next to each other.
std::vector<StackSum> merge_alike(const std::vector<StackSum>& sums,
                                  const std::vector<TupleId>& places, const ShownStacks& shown,
                                  Selector& selector) {
  const auto positions = shown.tree.preorder();
  struct Sorted {
    std::uint64_t owner;
    std::uint64_t path;
    StackSum sum;
  };
  std::vector<Sorted> all;
  all.reserve(sums.size());
  for (auto sum : sums) {
    if (!selector.mark(sum)) continue;
    sum.location = places[sum.location];
    sum.stack = shown.from_recorded[sum.stack];
    all.push_back({pack(sum.event, sum.context), pack(positions[sum.stack], sum.location), sum});
  }
  std::ranges::sort(all, {}, [](const Sorted& each) { return std::pair(each.owner, each.path); });
  std::vector<StackSum> merged;
  for (const auto& each : all) {
    if (merged.empty() || !merged.back().is_like(each.sum)) {
      merged.push_back(each.sum);
    } else {
      merged.back().weight += each.sum.weight;
    }
  }
  return merged;
}

}  // namespace

Rows::Rows(query::Recording& recording, KeySet& keys, const RowSettings& settings)
    : settings_(settings), frame_names_(recording, settings.frames, settings.with_full_paths) {
  Selector selector(recording, settings.selection, settings.by_mode);
  auto sums = settings.read ? settings.read(selector) : selector.read(keys);
  places_ = place_locations(recording, keys, sums, settings.children);
  const ShownStacks shown(recording, frame_names_, selector, places_, settings.children);
  const auto entries = merge_alike(sums.take(), places_, shown, selector);
  if (settings.chains) paths_ = Paths(shown.name_by_node());

  charged_.resize(std::max(recording.events().size(), settings.event_count));
  by_event_.resize(charged_.size());
  std::vector<std::uint32_t> frames;
  std::vector<std::uint32_t> last_row_of_label(shown.labels.size(), no_id);
  for (std::uint32_t path = 0; path < entries.size(); ++path) {
    const auto& key = entries[path];
    const Weight weight = key.weight;
    frames.clear();
    for (std::uint32_t frame = key.stack; frame != CallTree::root;
         frame = shown.tree[frame].caller) {
      frames.push_back(frame);
    }
    if (settings.callers_first) std::ranges::reverse(frames);
    if (settings.chains) paths_.add(frames, weight);

    const std::uint32_t event = key.event & event_mask;
    const std::uint32_t own_row = row_for(event, key.context, key.location);
    bool is_charged = (key.event & (rejected_mark | rejected_code_mark)) == 0;
    add_own(own_row, entries[path], !is_charged);
    if (is_charged) charge(own_row, path, weight, 0);
    const bool charges_callers = settings.children && (key.event & rejected_mark) == 0;
    for (std::uint32_t depth = 0; charges_callers && depth < frames.size(); ++depth) {
      const std::uint32_t label = shown.tree[frames[depth]].label;
      if (!shown.labels[label].is_accepted) continue;
      auto& row = last_row_of_label[label];
      if (row == no_id || rows_[row].event != event || rows_[row].context != key.context) {
        row = row_for(event, key.context, shown.labels[label].place);
      }
      charge(row, path, weight, depth);
      is_charged = true;
    }
    if (is_charged) charged_[event] += weight;
  }
}

void Rows::add_own(std::uint32_t row, const StackSum& entry, bool is_rejected) {
  (is_rejected ? rows_[row].rejected : rows_[row].self) += entry.weight;
  if (settings_.by_mode)
    modes_[{row, is_rejected}].at(entry.event >> mode_mark_shift) += entry.weight.period;
}

PeriodByMode Rows::modes_of(std::uint32_t row, bool rejected) const {
  const auto found = modes_.find({row, rejected});
  return found != modes_.end() ? found->second : PeriodByMode{};
}

std::uint32_t Rows::row_for(std::uint32_t event, TupleId context, TupleId place) {
  const auto [entry, is_new] = row_indexes_.try_emplace({pack(event, context), place},
                                                        static_cast<std::uint32_t>(rows_.size()));
  const std::uint32_t row = entry->second;
  if (is_new) {
    by_event_[event].push_back(row);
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
