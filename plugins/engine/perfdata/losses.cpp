#include "engine/perfdata/losses.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfhost::perfdata {

void LossCounter::count(kernel::Record record, const std::vector<Event>& events,
                        std::uint32_t event, std::uint64_t time) {
  const std::uint64_t count = kernel::lost_count(record);
  if (record.type() == PERF_RECORD_LOST) {
    ((record.misc() & lost_no_samples) != 0 ? others_ : from_buffers_) += count;
    are_of_any_kind_ |= (record.misc() & (lost_only_samples | lost_no_samples)) == 0;
  } else if (time != 0) {
    // It came through a buffer and tells what a PMU dropped. perf's recount has no time.
    from_buffers_ += count;
  } else {
    (event < events.size() && events[event].is_dummy() ? by_trackers_ : by_events_) += count;
  }
}

Losses LossCounter::total(const std::vector<Event>& events) const {
  // With PERF_FORMAT_LOST, perf ends a recording by counting the buffers' losses a second time.
  const bool counted_twice = (events.front().attributes.read_format & PERF_FORMAT_LOST) != 0;
  const std::uint64_t from_buffers = from_buffers_ - std::min(from_buffers_, by_trackers_);
  return {counted_twice ? std::max(from_buffers, by_events_) : from_buffers + by_events_,
          others_ + by_trackers_, are_of_any_kind_ && by_trackers_ == 0};
}

std::vector<std::string> describe_losses(const Losses& losses, const std::vector<Event>& events) {
  const bool has_frequency = std::ranges::any_of(events, [](const Event& event) {
    return event.attributes.freq != 0 && event.attributes.sample_freq > 1;
  });
  std::vector<std::string> warnings;
  if (losses.samples != 0) {
    warnings.push_back(fmt::format("{}{} samples were lost while recording: use a larger -m{}",
                                   losses.are_mixed ? "up to " : "", losses.samples,
                                   has_frequency ? " or a lower -F" : ""));
  }
  if (losses.others != 0) {
    warnings.push_back(fmt::format(
        "{} records of mappings, thread names or switches were lost while recording, so some code "
        "may have no name: use a larger -m",
        losses.others));
  }
  return warnings;
}

}  // namespace perfhost::perfdata
