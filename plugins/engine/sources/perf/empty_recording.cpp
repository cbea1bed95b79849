#include "engine/sources/perf/empty_recording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/folder_entry.hpp"

namespace perfhost::sources {
using model::Remedy;

namespace {

bool is_clock(const perf_event_attr& attributes) {
  return attributes.type == PERF_TYPE_SOFTWARE && (attributes.config == PERF_COUNT_SW_CPU_CLOCK ||
                                                   attributes.config == PERF_COUNT_SW_TASK_CLOCK);
}

// How much running it takes to be sampled. Nothing for an event that running need not cause.
std::optional<double> seconds_a_sample(const perf_event_attr& attributes) {
  const bool is_cycles = attributes.type == PERF_TYPE_HARDWARE &&
                         (attributes.config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES;
  const auto rate = static_cast<double>(std::max<std::uint64_t>(attributes.sample_period, 1));
  if (attributes.freq != 0 && (is_cycles || is_clock(attributes))) return 1 / rate;
  if (is_clock(attributes)) return rate / 1e9;
  return std::nullopt;
}

// From the first record to the last. The file has no samples, so reading it again is cheap.
std::optional<double> seconds_recorded(const perfdata::Input& input) {
  if (!input.seekable) return std::nullopt;
  perfdata::Reader reader(perfdata::Input::open(kernel::path_of_descriptor(input.file), true));
  std::uint64_t first = UINT64_MAX;
  std::uint64_t last = 0;
  for (auto records = reader.next(); !records.empty(); records = reader.next()) {
    for (const auto& record : records) {
      if (record.time != 0) first = std::min(first, record.time);
      last = std::max(last, record.time);
    }
  }
  if (last <= first) return std::nullopt;
  return static_cast<double>(last - first) / 1e9;
}

Remedy explain_idle_clock(const perfdata::Reader& reader, const perf_event_attr& attributes,
                          double interval) {
  Remedy slept{attributes.exclude_kernel != 0 ? "the process slept, or ran only in the kernel"
                                              : "the process slept",
               "record it while it works, or with --off-cpu to see where it waits"};
  if (!reader.statistics().other_records.contains(PERF_RECORD_EXIT)) return slept;
  // Starting and ending a process take a while that is not sampled.
  constexpr double start_and_end = 0.05;
  const auto seconds = seconds_recorded(reader.input());
  if (seconds && *seconds > 2 * interval + start_and_end) return slept;
  return {
      fmt::format("the process ran too briefly for a sample every {:g} ms", 1000 * interval),
      attributes.freq != 0
          ? fmt::format("record a longer run, or with a -F above {}", attributes.sample_freq)
          : fmt::format("record a longer run, or with a -c below {}", attributes.sample_period)};
}

Remedy explain_silent_event(const events::Event& event) {
  const auto& attributes = event.attributes;
  if (attributes.freq != 0 || attributes.sample_period <= 1) {
    return {event.name + " never fired", "record work that causes it, or another event"};
  }
  return {fmt::format("{} fired fewer than {} times", event.name, attributes.sample_period),
          fmt::format("record with a -c below {}", attributes.sample_period)};
}

}  // namespace

Remedy explain_emptiness(const perfdata::Reader& reader) {
  const auto& events = reader.metadata().events;
  if (reader.statistics().other_records.contains(perfdata::stat_record)) {
    return {"it holds counts", "read it with `perfhost stat report`"};
  }
  if (reader.statistics().other_records.contains(perfdata::auxtrace_record)) {
    return {"its hardware trace gave none", "see what `perfhost script --itrace=e` says"};
  }
  // The event that follows processes starts with the command, and the others when they are told.
  const auto starts_at_once = [](const auto& event) {
    return event.attributes.enable_on_exec != 0;
  };
  if (const auto first = std::ranges::find_if(events, starts_at_once);
      first != events.end() && first->is_dummy() && first != events.begin()) {
    return {"sampling was put off, and may never have begun",
            "record with a shorter -D, or enable it sooner"};
  }
  for (const auto& event : events) {
    if (const auto interval = seconds_a_sample(event.attributes)) {
      return explain_idle_clock(reader, event.attributes, *interval);
    }
  }
  const auto sampled = std::ranges::find_if_not(events, &events::Event::is_dummy);
  if (sampled == events.end()) return {"its events take none", "record another event"};
  return explain_silent_event(*sampled);
}

}  // namespace perfhost::sources
