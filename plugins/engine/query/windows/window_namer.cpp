#include "engine/query/windows/window_namer.hpp"

#include <algorithm>

#include "engine/events/wait_events.hpp"

namespace perfhost::windows {

WindowNamer::WindowNamer(query::Recording& recording, Labels given, Labeller::CgroupFinder finder)
    : recording_(recording),
      catalog_(recording.catalog()),
      names_(recording.names()),
      functions_(catalog_, names_),
      labeller_(recording, std::move(given), std::move(finder)) {
  const auto has_cgroup = [](const events::Event& event) { return event.has(PERF_SAMPLE_CGROUP); };
  if (std::ranges::any_of(recording.events(), has_cgroup)) recording.ask_for_details();
}

Series WindowNamer::series_of(const StackSum& sum) const {
  const auto& event = recording_.events()[sum.event];
  const auto& labels = labeller_[sum.context];
  const bool is_time = event.is_software(PERF_COUNT_SW_CPU_CLOCK) ||
                       event.is_software(PERF_COUNT_SW_TASK_CLOCK) ||
                       event.name == events::blocked_time;
  return {event.name, is_time ? "nanoseconds" : event.unit, labels};
}

// The sampled one comes first, with or without a stack, so that self costs are those of `report`.
std::vector<LocationId> WindowNamer::locations_of(const StackSum& sum) {
  std::vector locations{LocationId(sum.location)};
  StackId stack(sum.stack);
  // A precise sample lies a little before the top of its stack. A stack may also lack the kernel.
  if (stack != no_stack &&
      names_.symbol_of(catalog_.stacks[stack].label) == names_.symbol_of(locations.front()))
    stack = catalog_.stacks[stack].caller;
  for (; stack != no_stack; stack = catalog_.stacks[stack].caller)
    locations.push_back(catalog_.stacks[stack].label);
  return locations;
}

// Without lines, addresses or pids, so that all machines and builds share the frame.
StoredFrame WindowNamer::frame_at(LocationId location) {
  const auto& symbol = names_.symbol(names_.symbol_of(location));
  const auto& file = catalog_.files[symbol.file];
  const bool is_generated = file.kind == PERFHOST_FILE_JIT && !file.is_added;
  StoredFrame frame{
      .file = is_generated ? "[JIT]" : file.path, .file_kind = file.kind, .mode = symbol.mode};
  if (symbol.is_inlined) frame.flags |= PERFHOST_STORED_INLINED;
  if (file.cut) frame.flags |= PERFHOST_STORED_CUT;
  if (symbol.is_unknown) {
    frame.address = model::Location{symbol.start}.shown_address();
    frame.build_id = symbols::to_hex(file.build_id);
    return frame;
  }
  frame.function = symbol.name;
  if (file.is_added) {
    frame.source = names_.source_line(location).path;
  } else if (file.kind != PERFHOST_FILE_KERNEL && !is_generated) {
    const auto function = functions_.function_at(location);
    frame.parameters = functions_.parameters(function);
    // Only debug information knows it.
    if (recording_.settings().inlines) frame.declared_in = functions_.source_path(function);
  }
  return frame;
}

void WindowNamer::name(std::span<const StackSum> sums, WindowSums& window) {
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> frames;  // By location.
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> series;
  std::vector<std::uint32_t> stack;
  for (const auto& sum : sums) {
    stack.clear();
    for (const LocationId location : locations_of(sum)) {
      for (const LocationId level : names_.expand_inlines(location)) {
        const auto [frame, is_new] = frames.try_emplace(level);
        if (is_new) frame->second = window.frame(frame_at(level));
        stack.push_back(frame->second);
      }
    }
    const auto [own, is_new] = series.try_emplace({sum.event, sum.context});
    if (is_new) own->second = window.series(series_of(sum));
    window.add(own->second, window.stack(stack), sum.weight);
  }
}

}  // namespace perfhost::windows
