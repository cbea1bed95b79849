#include "engine/capture/output/record_sink.hpp"

#include <algorithm>

#include "engine/perfdata/carried_features.hpp"
#include "engine/symbols/store/embedded_format.hpp"
#include "engine/symbols/store/jit_log.hpp"

namespace perfhost::capture {

using perfdata::Feature;
using perfdata::Writer;

namespace {

perfdata::Features with_compression(perfdata::Features features,
                                    const std::optional<perfdata::Compressor>& compressor) {
  if (compressor) features[Feature::compression] = compressor->describe();
  return features;
}

}  // namespace

RecordSink::RecordSink(const kernel::Machine& machine, OutputFile& output,
                       std::span<const events::Event> events, perfdata::Features features,
                       BuildIds build_ids, int compression_level)
    : is_stream_(output.is_stream()),
      build_id_use_(build_ids),
      compressor_(compression_level != 0 ? std::optional<perfdata::Compressor>(compression_level)
                                         : std::nullopt),
      writer_(output.take_descriptor(), is_stream_ ? Writer::Layout::pipe : Writer::Layout::file,
              events, with_compression(std::move(features), compressor_)),
      build_ids_(machine) {
  for (const auto& event : events) events_.add(event);
}

void RecordSink::start_with(const EarlierRecording& earlier) {
  earlier.copy_data([this](std::string_view bytes) { writer_.write_records(bytes); });
  // After two rounds, a reader has played all of it before it meets our records of time 0.
  end_round();
  end_round();
  if (auto symbols = earlier.feature(perfdata::Feature::embedded_symbols))
    writer_.add_feature(perfdata::Feature::embedded_symbols, std::move(*symbols));
  jit_log_ = earlier.feature(perfdata::Feature::jit_log).value_or("");
  earlier_build_ids_ = earlier.metadata().build_ids;
  if (auto times = earlier.metadata().feature(Feature::sample_times);
      times && times->rest().size() >= 16) {
    const std::uint64_t first = times->u64();
    if (first != 0) first_time_ = first;
    last_time_ = times->u64();
  }
}

void RecordSink::add_loss(const events::Event& event, std::uint64_t count, std::uint16_t label) {
  kernel::ByteWriter body;
  body.u64(event.ids.empty() ? 0 : event.ids.front())
      .u64(count)
      .zeros(events_.layout(0).trailer_size());
  write(kernel::make_record(PERF_RECORD_LOST, label, body.bytes()));
}

void RecordSink::carry(Feature feature, std::string_view bytes) {
  writer_.write_records(perfdata::carry(feature, bytes, kernel::ByteOrder::native));
}

void RecordSink::add_to_jit_log(std::string_view frames) {
  if (frames.empty()) return;
  const std::size_t start = jit_log_.size();
  if (start == 0) jit_log_ = embedded::jit_log_start;
  jit_log_ += frames;
  if (!is_stream_) return;
  carry(perfdata::Feature::jit_log, std::string_view(jit_log_).substr(start));
  jit_log_.resize(embedded::jit_log_start.size());
}

void RecordSink::write(std::string_view records) {
  for (auto rest = records; !rest.empty();) {
    const kernel::Record record(rest.data(), kernel::ByteOrder::native);
    observe(record);
    rest.remove_prefix(record.size());
  }
  writer_.write_records(compressor_ ? compressor_->compress(records) : records);
}

void RecordSink::write_trace(std::string_view record, std::string_view trace) {
  traces_.push_back({writer_.size(), record.size()});
  writer_.write_records(record);
  writer_.write_records(trace);
}

// A trace may have passed through any file.
std::vector<perfdata::BuildId> RecordSink::sampled_builds() {
  return traces_.empty() ? build_ids_.sampled() : build_ids_.all();
}

void RecordSink::observe(kernel::Record record) {
  switch (record.type()) {
    case PERF_RECORD_SAMPLE:
      ++totals_.samples;
      note_sample(record);
      break;
    case PERF_RECORD_LOST:
      ((record.misc() & perfdata::lost_no_samples) != 0 ? totals_.lost_others
                                                        : totals_.lost_samples) +=
          kernel::lost_count(record);
      break;
    case PERF_RECORD_LOST_SAMPLES:
      totals_.lost_samples += kernel::lost_count(record);
      break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      unidentified_.observe_mapping(record);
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
  unidentified_.observe_sample(sample, layout);
  const std::uint64_t time = layout.time(sample);
  if (time == 0) return;
  first_time_ = std::min(first_time_, time);
  last_time_ = std::max(last_time_, time);
}

Totals RecordSink::finish() {
  if (!is_stream_) {
    if (!jit_log_.empty()) writer_.add_feature(perfdata::Feature::jit_log, std::move(jit_log_));
    if (!traces_.empty()) {
      writer_.add_feature(Feature::auxtrace,
                          perfdata::encode_trace_index(traces_, kernel::ByteOrder::native));
    }
    for (const auto& build_id : build_ids_.all()) {
      earlier_build_ids_.erase(build_id.path);
      writer_.add_build_id(build_id);
    }
    for (const auto& [path, bytes] : earlier_build_ids_) {
      writer_.add_build_id({path, bytes, path.starts_with('[') && path != "[vdso]"});
    }
  }
  const auto times =
      kernel::ByteWriter().u64(std::min(first_time_, last_time_)).u64(last_time_).bytes();
  writer_.finish(with_compression({{Feature::sample_times, times}}, compressor_));
  totals_.bytes = writer_.size();
  totals_.nanoseconds = last_time_ - std::min(first_time_, last_time_);
  return totals_;
}

}  // namespace perfhost::capture
