#include "engine/capture/output/record_sink.hpp"

#include <algorithm>

#include "engine/perfdata/carried_features.hpp"
#include "engine/symbols/store/embedded_format.hpp"
#include "engine/symbols/store/jit_log.hpp"

namespace perfhost::capture {

using perfdata::Feature;
using perfdata::Writer;

perfdata::Features RecordSink::with_compression(perfdata::Features features) const {
  if (compression_level_ != 0)
    features[Feature::compression] =
        perfdata::describe_compression(compression_level_, plain_bytes_, packed_bytes_);
  return features;
}

RecordSink::RecordSink(const kernel::Machine& machine, OutputFile& output,
                       std::span<const events::Event> events, perfdata::Features features,
                       BuildIds build_ids, int compression_level, bool has_many_writers)
    : is_stream_(output.is_stream()),
      build_id_use_(build_ids),
      compression_level_(compression_level),
      has_many_writers_(has_many_writers),
      writer_(output.take_descriptor(), is_stream_ ? Writer::Layout::pipe : Writer::Layout::file,
              events, with_compression(std::move(features))),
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
    if (first != 0) notes_.first_time = first;
    notes_.last_time = times->u64();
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
  const std::scoped_lock lock(mutex_);
  const std::size_t start = jit_log_.size();
  if (start == 0) jit_log_ = embedded::jit_log_start;
  jit_log_ += frames;
  if (!is_stream_) return;
  carry(perfdata::Feature::jit_log, std::string_view(jit_log_).substr(start));
  jit_log_.resize(embedded::jit_log_start.size());
}

std::unique_ptr<RecordSink::Desk> RecordSink::take_desk() {
  if (desks_.empty()) {
    auto& desk = *desks_.emplace_back(std::make_unique<Desk>());
    // The pieces of several writers must each stand alone. One long frame is smaller.
    using Frames = perfdata::Compressor::Frames;
    if (compression_level_ != 0)
      desk.compressor.emplace(compression_level_,
                              has_many_writers_ ? Frames::one_a_call : Frames::one);
  }
  auto desk = std::move(desks_.back());
  desks_.pop_back();
  return desk;
}

void RecordSink::write(std::string_view records) {
  std::unique_lock lock(mutex_);
  auto desk = take_desk();
  SampleNotes::Wanted wanted{build_id_use_ == BuildIds::cached, !unidentified_.empty()};
  if (has_many_writers_) lock.unlock();
  kernel::for_each_record(records, [&](kernel::Record record) {
    if (record.type() == PERF_RECORD_SAMPLE) return desk->notes.note(record, events_, wanted);
    if (has_many_writers_) lock.lock();
    observe(record);
    wanted.addresses = !unidentified_.empty();
    if (has_many_writers_) lock.unlock();
  });
  const auto bytes = desk->compressor ? desk->compressor->compress(records) : records;
  if (has_many_writers_) lock.lock();
  desks_.push_back(std::move(desk));
  plain_bytes_ += records.size();
  packed_bytes_ += bytes.size();
  writer_.write_records(bytes);
}

void RecordSink::end_round() {
  const std::scoped_lock lock(mutex_);
  writer_.end_round();
}

std::uint64_t RecordSink::size() const {
  const std::scoped_lock lock(mutex_);
  return writer_.size();
}

SampleNotes& RecordSink::all_notes() {
  for (const auto& desk : desks_) notes_.take_from(desk->notes);
  return notes_;
}

void RecordSink::write_trace(std::string_view record, std::string_view trace) {
  const std::scoped_lock lock(mutex_);
  traces_.push_back({writer_.size(), record.size()});
  writer_.write_records(record);
  writer_.write_records(trace);
}

// A trace may have passed through any file.
std::vector<perfdata::BuildId> RecordSink::sampled_builds() {
  if (!traces_.empty() || build_id_use_ == BuildIds::all_cached) return build_ids_.all();
  return build_ids_.sampled(all_notes().code);
}

void RecordSink::observe(kernel::Record record) {
  switch (record.type()) {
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
  const auto& notes = all_notes();
  totals_.samples = notes.count;
  const auto times = kernel::ByteWriter()
                         .u64(std::min(notes.first_time, notes.last_time))
                         .u64(notes.last_time)
                         .bytes();
  writer_.finish(with_compression({{Feature::sample_times, times}}));
  totals_.bytes = writer_.size();
  totals_.plain_bytes = plain_bytes_;
  totals_.packed_bytes = packed_bytes_;
  totals_.nanoseconds = notes.last_time - std::min(notes.first_time, notes.last_time);
  return totals_;
}

}  // namespace perfhost::capture
