#include "content.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "samples/events.hpp"
#include "samples/function_kind.hpp"

namespace perfhost::html {
namespace {

RecordingEntry describe(const Profile& profile, const TimeGrid& grid) {
  RecordingEntry entry{{}, grid.start(), grid.slot_width(), grid.slot_count()};
  for (const char* name : {"path", "host", "release", "architecture", "cpu", "command"}) {
    entry.facts[name] = profile.fact(name);
  }
  return entry;
}

}  // namespace

void Content::add(const Profile& profile, const TimeGrid& grid, std::size_t listed_functions) {
  samples::CallTree tree(profile, [](std::uint32_t location) { return location; });
  const auto costs = samples::path_costs(tree, grid.sums());

  samples::Functions own_functions(profile);
  samples::Memo ids;
  const auto id_of = [&](std::uint32_t own) {
    return ids.get(own, [&] { return function_id(own_functions[own]); });
  };
  std::vector<std::uint32_t> merged(tree.size());
  for (std::uint32_t node = 1; node < tree.size(); ++node) {
    merged[node] = node_id(merged[tree[node].parent], id_of(own_functions.at(tree[node].label)));
  }

  std::map<std::uint32_t, Series> by_event;
  std::vector<std::pair<Track*, std::uint32_t>> places;  // For each sum, with its node.
  for (const auto& sum : grid.sums()) {
    const auto thread = profile.thread(sum.thread);
    auto& track = by_event[sum.event].tracks[thread.tid];
    track.name = thread.latest_name;
    track.tid = thread.tid;
    track.weight += sum.weight.period;
    places.emplace_back(&track, merged[tree.add(sum.stack, sum.location)]);
  }
  for (const auto& cell : grid.cells()) {
    const auto [track, node] = places[cell.sum];
    track->cells.push_back({cell.slot, node, cell.weight});
  }
  for (auto& listing : list_hot_functions(profile, own_functions, tree, costs, listed_functions)) {
    listing.function = id_of(listing.function);
    by_event[listing.event].listings.push_back(std::move(listing));
  }

  for (auto& [id, each] : by_event) {
    const auto event = profile.event(id);
    each.recording = recordings.size();
    each.event = event.name;
    each.encoding = {event.type, event.config};
    each.is_time = samples::counts_nanoseconds(event);
    series.push_back(std::move(each));
  }
  if (recordings.empty()) baseline_file_count_ = files.size();
  recordings.push_back(describe(profile, grid));
}

std::uint32_t Content::function_id(const samples::Function& function) {
  const auto [file, is_new_file] =
      file_ids_.try_emplace(std::string(function.file.name), files.size());
  if (is_new_file) files.push_back({file->first, std::string(function.file.path)});
  const auto kind = samples::kind_of(function);

  // Two builds of a program often have two names, and JIT code is filed under its process.
  if (!recordings.empty() && file->second >= baseline_file_count_) {
    const auto namesake = baseline_functions_.find({kind, function.name});
    if (namesake != baseline_functions_.end()) return namesake->second;
  }
  const auto [entry, is_new] =
      function_ids_.try_emplace({file->second, kind, function.name}, functions.size());
  if (is_new) functions.push_back({function.name, file->second, kind});
  if (recordings.empty()) baseline_functions_.try_emplace({kind, function.name}, entry->second);
  return entry->second;
}

std::uint32_t Content::node_id(std::uint32_t parent, std::uint32_t function) {
  const auto [entry, is_new] = node_ids_.try_emplace(samples::pack(parent, function),
                                                     static_cast<std::uint32_t>(nodes.size()));
  if (is_new) nodes.push_back({parent, function});
  return entry->second;
}

// By name, or else by what it counts: a user without privileges gets "cycles:u" for "cycles".
std::optional<std::size_t> Content::baseline_of(const Series& later) const {
  std::optional<std::size_t> alike;
  for (std::size_t index = 0; series[index].recording == 0; ++index) {
    if (series[index].event == later.event) return index;
    if (!alike && series[index].encoding == later.encoding) alike = index;
  }
  return alike;
}

void Content::compare() {
  for (auto& each : series) {
    if (each.recording != 0) each.baseline = baseline_of(each);
    Track whole{};
    for (const auto& [tid, track] : each.tracks) {
      whole.weight += track.weight;
      for (const auto& cell : track.cells) whole.cells.push_back({0, cell.node, cell.weight});
    }
    each.tracks = {{0, std::move(whole)}};
  }
  for (std::size_t index = 0; index < recordings.size(); ++index) {
    recordings[index].slot_count = 0;
    const auto is_compared = [&](const Series& each) {
      return each.recording == index && each.baseline;
    };
    if (index == 0 || std::ranges::any_of(series, is_compared)) continue;
    throw Error(fmt::format("{} and {} have samples of no event in common",
                            recordings.front().facts["path"], recordings[index].facts["path"]));
  }
}

}  // namespace perfhost::html
