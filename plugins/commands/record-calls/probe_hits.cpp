#include "probe_hits.hpp"

#include <map>
#include <perfhost/plugin.hpp>

#include "engine/perfdata/format.hpp"
#include "engine/perfdata/tracing_data.hpp"
#include "probe_plan.hpp"

namespace perfhost::calls {
namespace {

tracepoints::TracingData formats_in(const perfdata::Metadata& metadata) {
  const auto feature = metadata.feature(perfdata::Feature::tracing_data);
  if (!feature) throw Error("the formats of the probes were not recorded");
  return perfdata::read_tracing_data(feature->rest());
}

}  // namespace

ProbeHits::ProbeHits(const std::string& path, const std::string& group)
    : reader_(perfdata::Input::open(path, true)),
      tracepoints_(formats_in(reader_.metadata())),
      entry_(find_event(group, entry_event)),
      exit_(find_event(group, exit_event)) {}

// A function of one instruction has no event for its exits.
ProbeHits::ProbeEvent ProbeHits::find_event(const std::string& group, std::string_view name) {
  const auto& events = reader_.metadata().events;
  for (std::uint32_t index = 0; index < events.size(); ++index) {
    const auto& attributes = events[index].attributes;
    const auto* format =
        attributes.type == PERF_TYPE_TRACEPOINT ? tracepoints_.find(attributes.config) : nullptr;
    if (format == nullptr || format->system() != group || format->name() != name) continue;
    return {index,
            {format->find("roles"), format->find("sp"), format->find("caller"),
             format->find("goroutine"), format->find("stack_end")}};
  }
  return {};
}

void ProbeHits::play(const OnHit& on_hit, const OnOther& on_other) {
  const auto& events = reader_.events();
  for (auto batch = reader_.next(); !batch.empty(); batch = reader_.next()) {
    for (const auto& timed : batch) {
      const kernel::Record record(timed.bytes, kernel::ByteOrder::native);
      const bool is_sample = record.type() == PERF_RECORD_SAMPLE;
      const std::uint32_t event = is_sample ? events.event_of(record) : 0;
      if (!is_sample || (event != entry_.index && event != exit_.index)) {
        on_other(record, timed.time);
        continue;
      }
      const auto head = events.layout(event).head(record);
      const auto payload = events.layout(event).tail(record).raw;
      const auto field = [&](std::size_t index) {
        return (event == entry_.index ? entry_ : exit_).fields.at(index)->value_in(payload).integer;
      };
      // Only the payload's size, the payload and its padding follow.
      const char* end = payload.begin() - sizeof(std::uint32_t);
      on_hit({head.time, head.pid, head.tid, static_cast<std::uint32_t>(field(0)), field(1),
              field(2), field(3), field(4), std::string_view(record.data(), end)},
             head.cpu);
    }
  }
}

// A CPU's buffer tells of a loss with the next record that fits, which may get the earlier time. So
// a gap starts at the last hit but one.
Periods ProbeHits::find_gaps() {
  std::map<std::int32_t, std::array<std::uint64_t, 2>> latest;
  std::vector<Range> gaps;
  bool has_untold_loss = false;
  play(
      [&](const Hit& hit, std::int32_t cpu) { latest[cpu] = {latest[cpu][1], hit.time}; },
      [&](kernel::Record record, std::uint64_t time) {
        if (record.type() != PERF_RECORD_LOST || (record.misc() & perfdata::lost_no_samples) != 0)
          return;
        has_untold_loss = has_untold_loss || time == 0;
        if (time != 0)
          gaps.push_back({latest[reader_.events().layout_of(record).trailer(record).cpu][0], time});
      });
  // The recorder counted it at the end: some buffer never had another record.
  if (has_untold_loss) {
    for (const auto& [cpu, times] : latest) gaps.push_back({times[1] + 1, UINT64_MAX});
  }
  return Periods(std::move(gaps));
}

}  // namespace perfhost::calls
