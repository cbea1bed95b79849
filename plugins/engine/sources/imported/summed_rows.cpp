#include "engine/sources/imported/summed_rows.hpp"

#include "support/printable.hpp"

namespace perfhost::sources {

events::Event imported_event(std::string_view name, std::string_view unit) {
  events::Event event;
  event.name = name.empty() ? "samples" : printable(name);
  event.unit = printable(unit);
  const bool is_time = event.unit == "nanoseconds";
  event.attributes.size = sizeof(event.attributes);
  event.attributes.type =
      is_time ? std::uint32_t{PERF_TYPE_SOFTWARE} : PERFHOST_IMPORTED_EVENT_TYPE;
  event.attributes.config =
      is_time ? std::size_t{PERF_COUNT_SW_CPU_CLOCK} : std::hash<std::string>()(event.name);
  event.attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
  return event;
}

void add_summed_row(model::SampleSource& source, const SummedRow& sum, model::Batch& batch) {
  const std::uint32_t row = batch.add_row();
  batch.event[row] = sum.event;
  batch.thread[row] = sum.thread;
  batch.location[row] = sum.location;
  batch.stack[row] = source.settings().stacks ? sum.stack : no_stack;
  batch.cpu[row] = -1;
  batch.time[row] = sum.time;
  batch.period[row] = sum.weight.period;
  batch.ip[row] = source.catalog().locations[sum.location].shown_address();
  batch.sample_count.push_back(sum.weight.samples);
  if (!source.settings().details) return;
  batch.details.add_blank();
  batch.details.address_location.back() = source.catalog().intern({});
}

}  // namespace perfhost::sources
