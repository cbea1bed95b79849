#include "capture/record_sink.hpp"

#include <algorithm>

namespace perfhost::capture {

using perfdata::Writer;

RecordSink::RecordSink(const kernel::Machine& machine, OutputFile& output,
                       std::span<const perfdata::Event> events, perfdata::Features features)
    : is_stream_(output.is_stream()),
      writer_(output.take_descriptor(), is_stream_ ? Writer::Layout::pipe : Writer::Layout::file,
              events, std::move(features)),
      layout_(events.front().attributes),
      build_ids_(machine) {}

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
      first_time_ = std::min(first_time_, layout_.time(record));
      last_time_ = std::max(last_time_, layout_.time(record));
      break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
      totals_.lost_samples += kernel::lost_count(record);
      break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      if (const auto build_id = build_ids_.observe(record); build_id && is_stream_) {
        writer_.add_build_id(*build_id);
      }
      break;
    default:
      break;
  }
}

Totals RecordSink::finish() {
  if (!is_stream_) {
    for (const auto& build_id : build_ids_.all()) writer_.add_build_id(build_id);
  }
  writer_.finish(std::min(first_time_, last_time_), last_time_);
  totals_.bytes = writer_.size();
  return totals_;
}

}  // namespace perfhost::capture
