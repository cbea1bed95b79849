#include "capture/record_sink.hpp"

#include <algorithm>

namespace perfhost::capture {

using perfdata::Writer;

RecordSink::RecordSink(const kernel::Machine& machine, OutputFile& output,
                       std::span<const perfdata::Event> events, perfdata::Features features,
                       BuildIds build_ids)
    : is_stream_(output.is_stream()),
      build_id_use_(build_ids),
      writer_(output.take_descriptor(), is_stream_ ? Writer::Layout::pipe : Writer::Layout::file,
              events, std::move(features)),
      build_ids_(machine) {
  for (const auto& event : events) events_.add(event);
}

void RecordSink::write(std::string_view records) {
  for (auto rest = records; !rest.empty();) {
    const kernel::Record record(rest.data(), kernel::ByteOrder::native);
    observe(record);
    rest.remove_prefix(record.size());
  }
  writer_.write_records(records);
}

void RecordSink::observe(kernel::Record record) {
  switch (record.type()) {
    case PERF_RECORD_SAMPLE:
      ++totals_.samples;
      note_sample(record);
      break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
      totals_.lost_samples += kernel::lost_count(record);
      break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      if (build_id_use_ == BuildIds::ignored) break;
      if (const auto build_id = build_ids_.observe(record); build_id && is_stream_) {
        writer_.add_build_id(*build_id);
      }
      break;
    default:
      break;
  }
}

void RecordSink::note_sample(kernel::Record sample) {
  const std::uint32_t event = events_.event_of(sample);
  if (event == perfdata::EventIndex::unknown) return;
  const auto& layout = events_.layout(event);
  if (build_id_use_ == BuildIds::cached) build_ids_.observe_sample(sample, layout);
  const std::uint64_t time = layout.time(sample);
  if (time == 0) return;
  first_time_ = std::min(first_time_, time);
  last_time_ = std::max(last_time_, time);
}

Totals RecordSink::finish() {
  if (!is_stream_) {
    for (const auto& build_id : build_ids_.all()) writer_.add_build_id(build_id);
  }
  const auto times =
      kernel::ByteWriter().u64(std::min(first_time_, last_time_)).u64(last_time_).bytes();
  writer_.finish({{perfdata::Feature::sample_times, times}});
  totals_.bytes = writer_.size();
  totals_.nanoseconds = last_time_ - std::min(first_time_, last_time_);
  return totals_;
}

}  // namespace perfhost::capture
