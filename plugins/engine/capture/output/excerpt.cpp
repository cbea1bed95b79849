#include "engine/capture/output/excerpt.hpp"

#include "engine/capture/output/past_state.hpp"
#include "engine/events/wait_events.hpp"

namespace perfhost::capture {
namespace {

// If an event's periods are spans of time, how long after its sample each ends.
std::optional<std::uint64_t> end_of_spans(const events::Event& event) {
  constexpr std::uint64_t fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_PERIOD;
  const auto& attributes = event.attributes;
  if ((attributes.sample_type & fields) != fields) return std::nullopt;
  if (event.name == events::wait_ended) return 1;
  const bool is_clock =
      attributes.type == PERF_TYPE_SOFTWARE && attributes.config <= PERF_COUNT_SW_TASK_CLOCK;
  if (is_clock || event.name == events::blocked_time || event.name == events::runnable_time)
    return 0;
  return std::nullopt;
}

}  // namespace

void Excerpt::write_to(RecordSink& sink, std::span<const events::Event> events) const {
  perfdata::EventIndex index;
  std::vector<std::optional<std::uint64_t>> span_ends;
  for (const auto& event : events) {
    index.add(event);
    span_ends.push_back(end_of_spans(event));
  }
  std::string kept;
  const auto add = [&](kernel::Record record) {
    const std::uint64_t time = index.time_of(record);
    if (time <= start && !PastState::is_changed_by(record)) return;
    kept.append(record.data(), record.size());
    const std::uint32_t event = index.event_of(record);
    if (record.type() != PERF_RECORD_SAMPLE || !span_ends[event]) return;
    const auto& layout = index.layout(event);
    if (const std::uint64_t longest = time + *span_ends[event] - start;
        layout.period(record) > longest) {
      layout.restamp(&kept[kept.size() - record.size()], layout.event_id(record).value_or(0), time,
                     longest);
    }
  };
  for (const auto& round : rounds) {
    kept.clear();
    kernel::for_each_record(*round, add);
    if (kept.empty()) continue;
    sink.write(kept);
    sink.end_round();
  }
  sink.add_to_jit_log(jit_log);
}

}  // namespace perfhost::capture
