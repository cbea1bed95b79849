#include "content.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <perfhost/disassembly.hpp>
#include <set>

#include "comparison.hpp"
#include "support/languages.hpp"
#include "support/samples/events.hpp"
#include "support/samples/function_kind.hpp"
#include "windows.hpp"

namespace perfhost::html {
namespace {

constexpr std::uint32_t context_lines = 4;
constexpr std::size_t longest_line = 300;

// A process is named after its main thread, which may have no samples but is met before the others.
std::map<std::int32_t, std::string> process_names(const Profile& profile, const TimeGrid& grid) {
  std::uint32_t count = 0;
  std::set<std::int32_t> sampled;
  Memo seen;
  for (const auto& sum : grid.sums()) {
    const std::uint32_t id = grid.context_of(sum).thread;
    count = std::max(count, id + 1);
    seen.get(id, [&] { return sampled.insert(profile.thread(id).pid).second; });
  }
  std::map<std::int32_t, std::string> names;
  for (std::uint32_t id = 0; id < count; ++id) {
    const auto thread = profile.thread(id);
    // One that was never named is called ":" and its number.
    if (thread.tid == thread.pid && sampled.contains(thread.pid) &&
        !thread.latest_name.starts_with(':'))
      names[thread.pid] = thread.latest_name;
  }
  return names;
}

// Pages are made to be sent, so they have neither the host nor the command line. A store's
// hosts are its timeline.
RecordingEntry describe(const Profile& profile, const TimeGrid& grid, const Windows* windows) {
  RecordingEntry entry{{},
                       grid.start(),
                       grid.slot_width(),
                       grid.slot_count(),
                       profile.notes(),
                       windows != nullptr ? windows->host_names() : process_names(profile, grid)};
  for (const char* name : {"path", "program", "release", "architecture", "cpu", "store"}) {
    entry.facts[name] = profile.fact(name);
  }
  return entry;
}

std::string_view kind_of(const samples::Function& function) {
  const auto language =
      samples::holds_added_frames(function.file) ? language_of(function.file.path) : std::nullopt;
  return language ? name_of(*language) : samples::kind_of(function);
}

ThreadEntry thread_entry(const Profile& profile, std::uint32_t id) {
  const auto thread = profile.thread(id);
  return {thread.tid, std::string(thread.name), thread.pid};
}

// Gives the node of each waker's stack. They cost nothing.
std::map<std::uint32_t, std::uint32_t> add_wakers(const Profile& profile, const TimeGrid& grid,
                                                  samples::NamedStacks& tree) {
  std::map<std::uint32_t, std::uint32_t> leaves{{PERFHOST_NO_STACK, CallTree::root}};
  if (!grid.has_states()) return leaves;
  for (const auto& sum : grid.sums()) {
    const std::uint32_t stack = grid.context_of(sum).wait.waker_stack;
    if (!leaves.contains(stack)) leaves[stack] = tree.add(stack, profile.frame(stack).location);
  }
  return leaves;
}

// By event, with their tracks and causes alone.
std::map<std::uint32_t, Series> series_of(const Profile& profile, const TimeGrid& grid,
                                          Windows* windows, const auto& node_of_sum,
                                          const auto& node_of_waker) {
  std::map<std::uint32_t, Series> by_event;
  std::map<std::pair<std::uint32_t, Cause>, std::uint32_t> cause_ids;  // By event too.
  const auto cause_of = [&](std::uint32_t event, const perfhost_wait& wait) -> std::uint32_t {
    if (!grid.has_states() || wait.state != PERFHOST_STATE_BLOCKED) return 0;
    Cause cause{.reason = wait.reason, .waker_node = node_of_waker(wait.waker_stack)};
    if (wait.waker_thread != PERFHOST_NO_THREAD)
      cause.waker = thread_entry(profile, wait.waker_thread);
    auto& causes = by_event[event].causes;
    const auto [entry, is_new] = cause_ids.try_emplace({event, cause}, causes.size());
    if (is_new) causes.push_back(std::move(cause));
    return entry->second;
  };

  struct Place {
    Track* track = nullptr;
    std::uint32_t cause = 0;
    std::uint32_t node = 0;
  };
  std::vector<Place> places;                                   // For each sum.
  boost::unordered_flat_map<std::uint64_t, Place> by_context;  // And by event.
  for (const auto& sum : grid.sums()) {
    auto& place = by_context[pack(sum.event, sum.context)];
    if (place.track == nullptr) {
      const auto [thread, wait] = grid.context_of(sum);
      const TrackKey key{
          windows != nullptr ? windows->lane_of(thread) : thread_entry(profile, thread),
          wait.state};
      place = {&by_event[sum.event].tracks[key], cause_of(sum.event, wait)};
      place.track->key = key;
    }
    place.track->weight += sum.weight.period;
    place.node = node_of_sum(places.size());
    places.push_back(place);
  }
  for (const auto& cell : grid.cells()) {
    const auto [track, cause, node] = places[cell.sum];
    track->cells.push_back({cell.slot, node, cell.weight, cause});
  }
  return by_event;
}

}  // namespace

void Content::add(const Host& host, const Profile& profile, const TimeGrid& grid,
                  std::size_t listed_functions, Windows* windows) {
  samples::NamedStacks tree(profile, [](std::uint32_t location) { return location; });
  const auto leaves = tree.add(grid.sums());
  const auto waker_leaves = add_wakers(profile, grid, tree);
  auto costs = samples::path_costs(tree, grid.sums(), leaves);

  samples::Functions own_functions(profile);
  const auto first_function = static_cast<std::uint32_t>(functions.size());
  Memo labels;
  const auto merged = stacks.merge(tree, [&](std::uint32_t location) {
    return labels.get(location, [&] {
      return label_of(first_function + own_functions.at(location),
                      samples::is_inlined(profile, location));
    });
  });
  add_functions(profile, own_functions);

  auto by_event = series_of(
      profile, grid, windows, [&](std::size_t sum) { return merged[leaves[sum]]; },
      [&](std::uint32_t stack) { return merged[waker_leaves.at(stack)]; });
  for (auto& listing :
       list_hot_functions(profile, own_functions, tree, std::move(costs), listed_functions)) {
    listing.function += first_function;
    const std::size_t source = add_source(profile, listing, functions[listing.function].file);
    auto& listings = by_event[listing.event].listings;
    listings.emplace_back(std::move(listing), source);
  }

  for (auto& [id, each] : by_event) {
    const auto event = profile.event(id);
    each.recording = recordings.size();
    each.event = event.name;
    each.encoding = {event.type, event.config};
    each.is_time = samples::counts_nanoseconds(event);
    add_instructions(host, profile, each);
    if (windows != nullptr && windows->has_overview()) {
      overviews.push_back({each.recording,
                           each.event,
                           each.encoding,
                           each.is_time,
                           {},
                           windows->take_overview(id)});
    }
    series.push_back(std::move(each));
  }
  recordings.push_back(describe(profile, grid, windows));
}

void Content::add_functions(const Profile& profile, const samples::Functions& own) {
  for (const auto& function : own.all()) {
    const auto [file, is_new] =
        file_ids_.try_emplace(std::string(function.file.path), files.size());
    if (is_new) files.push_back({std::string(function.file.name), file->first});
    const auto [name, own_name, parameters, path] = function.unknown
                                                        ? Declaration{function.name, function.name}
                                                        : profile.declaration(function.location);
    functions.push_back({function.name, file->second, html::kind_of(function), recordings.size(),
                         std::string(name), std::string(own_name), std::string(parameters),
                         std::string(path)});
  }
}

std::size_t Content::add_source(const Profile& profile, const Listing& listing,
                                std::uint32_t file) {
  const auto [entry, is_new] =
      source_ids_.try_emplace({recordings.size(), file, listing.path}, sources.size());
  if (is_new) sources.push_back({listing.path, secrecy_of(listing.path)});
  auto& source = sources[entry->second];
  if (source.secrecy == Secrecy::not_source) {
    source.problem = "is not named as source files are";
    return entry->second;
  }
  for (const auto& [number, cost] : listing.lines) {
    for (std::uint32_t step = 0; step <= 2 * context_lines; ++step) {
      const std::uint32_t near = number + step - context_lines;
      const auto [text, problem] = profile.source_text(listing.location, near);
      source.problem = problem;
      if (!text) continue;
      source.lines[near] =
          text->substr(0, std::min(text->find_last_not_of(" \t") + 1, longest_line));
    }
  }
  return entry->second;
}

// Where there is source text to show them with.
void Content::add_instructions(const Host& host, const Profile& profile, Series& each) {
  std::vector<std::uint32_t> locations;
  for (auto& [listing, source] : each.listings) {
    if (sources[source].lines.empty()) listing.instructions.clear();
    for (const auto& hot : listing.instructions) locations.push_back(hot.location);
  }
  const auto found = instructions_at(host, profile, locations);
  for (auto& [listing, source] : each.listings) {
    std::erase_if(listing.instructions,
                  [&](const auto& hot) { return !found.contains(hot.location); });
    for (auto& hot : listing.instructions) {
      const auto& [address, text] = found.at(hot.location);
      hot.address = address;
      sources[source].instructions[address] = text.substr(0, longest_line);
    }
  }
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

void Content::merge_functions() {
  const auto ids = match_functions(functions, files);
  const auto merged =
      stacks.relabel([&](std::uint32_t label) { return label_of(ids[label / 2], label % 2 != 0); });
  for (auto& each : series) {
    for (auto& [listing, source] : each.listings) listing.function = ids[listing.function];
    for (auto& [thread, track] : each.tracks) {
      for (auto& cell : track.cells) cell.node = merged[cell.node];
    }
  }
}

void Content::compare() {
  merge_functions();
  overviews.clear();
  for (auto& each : series) {
    if (each.recording != 0) each.baseline = baseline_of(each);
    each.causes.clear();
    for (const auto& [own_key, track] : std::exchange(each.tracks, {})) {
      const TrackKey key{.state = own_key.state};
      auto& whole = each.tracks[key];
      whole.key = key;
      whole.weight += track.weight;
      for (const auto& cell : track.cells) whole.cells.push_back({0, cell.node, cell.weight});
    }
  }
  for (std::size_t index = 0; index < recordings.size(); ++index) {
    recordings[index].slot_count = 0;
    recordings[index].process_names.clear();
    const auto is_compared = [&](const Series& each) {
      return each.recording == index && each.baseline;
    };
    if (index == 0 || std::ranges::any_of(series, is_compared)) continue;
    throw Error(fmt::format("{} and {} have samples of no event in common",
                            recordings.front().facts["path"], recordings[index].facts["path"]));
  }
}

}  // namespace perfhost::html
