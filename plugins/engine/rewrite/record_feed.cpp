#include "engine/rewrite/record_feed.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/perfdata/feature_index.hpp"
#include "engine/perfdata/trace_error.hpp"
#include "engine/rewrite/downgrade.hpp"
#include "engine/rewrite/trace_samples.hpp"
#include "engine/sources/hardware-trace/trace_merger.hpp"
#include "engine/symbols/store/embedded_format.hpp"
#include "engine/symbols/store/jit_log.hpp"

namespace perfhost::rewrite {

using kernel::Record;
using perfdata::Feature;

namespace {

std::string read_section(const perfdata::Input& input, perfdata::Section section) {
  std::string bytes(section.size, '\0');
  bytes.resize(input.file.read_at(bytes, section.offset));
  return bytes;
}

constexpr std::array own_features = {perfdata::Feature::embedded_symbols,
                                     perfdata::Feature::jit_log};

bool has_time(Record record) {
  return record.type() < perfdata::first_tool_record ||
         record.type() == perfdata::auxtrace_error_record;
}

}  // namespace

RecordFeed::RecordFeed(const Host& host, perfdata::Input input)
    : host_(host),
      reader_(std::move(input),
              [this](const perfdata::Reader& /*reader*/, Record record, std::uint64_t offset) {
                if (first_ != nullptr) return observe(record, offset);
                early_records_.push_back({{record.data(), record.size()}, offset});
              }) {}

void RecordFeed::copy_header(Output& output) {
  output_ = &output;
  copy_news();
  const auto& input = reader_.input();
  for (const auto& [feature, section] : read_feature_index(input, reader_.metadata())) {
    if (output.is_pipe() && std::ranges::count(own_features, feature) != 0) {
      carried_ += perfdata::carry(feature, read_section(input, section), reader_.metadata().order);
    } else if (!copied_features_.contains(feature)) {
      output.add_feature(feature, read_section(input, section));
    }
  }
}

void RecordFeed::copy_news() {
  const auto& metadata = reader_.metadata();
  while (copied_events_ < metadata.events.size()) {
    output_->add_event(downgraded(metadata.events[copied_events_++]));
  }
  for (const auto& [feature, content] : metadata.features) {
    // The empty record that ends the features of a pipe has the number after its writer's last.
    const bool may_be_empty = feature == Feature::branch_stack || feature == Feature::stat;
    if ((may_be_empty || !content.empty()) && copied_features_.insert(feature).second) {
      const bool needs_completing = feature == Feature::cpu_topology && output_->is_pipe();
      output_->add_feature(feature,
                           needs_completing ? completed_topology(metadata, content) : content);
    }
  }
}

void RecordFeed::send_news() {
  has_news_ = false;
  copy_news();
  for (const auto& update : std::exchange(updates_, {})) {
    first_->take({{update.data(), reader_.metadata().order}});
  }
}

void RecordFeed::copy_unknown_feature(Record record) {
  auto body = record.body();
  const std::uint64_t number = body.u64();
  const auto feature = static_cast<Feature>(number);
  if (number < perfdata::feature_bit_count && !reader_.metadata().features.contains(feature) &&
      !body.rest().empty()) {
    output_->add_feature(feature, std::string(body.rest()));
  }
}

void RecordFeed::play(Stage& first, bool by_time, hardware_trace::TraceMerger* decoded) {
  first_ = &first;
  by_time_ = by_time;
  const auto order = reader_.metadata().order;
  for (std::string_view rest = carried_; !rest.empty();) {
    const Record record(rest.data(), order);
    first.take({record});
    rest.remove_prefix(record.size());
  }
  for (const auto& early : std::exchange(early_records_, {})) {
    observe({early.bytes.data(), order}, early.offset);
  }
  if (decoded != nullptr) {
    for (auto items = decoded->next(); !items.empty(); items = decoded->next()) {
      for (const auto& item : items) send_decoded(item);
    }
  }
  for (auto batch = reader_.next(); !batch.empty(); batch = reader_.next()) {
    for (const auto& timed : by_time ? batch : batch.first(0)) send_timed(timed);
    if (!reader_.input().seekable) output_->flush();  // The next read may have to wait.
  }
  send_news();
  for (const auto feature : own_features) {
    if (const auto content = reader_.carried(feature); !output_->is_pipe() && !content.empty())
      output_->add_feature(feature, std::string(content));
  }
  for (const auto& warning : reader_.warnings()) host_.warn(warning);
  if (decoded == nullptr) return;
  for (const auto& warning : decoded->warnings()) host_.warn(warning);
}

void RecordFeed::send_timed(const perfdata::TimedRecord& timed) {
  const Record record(timed.bytes, reader_.metadata().order);
  if (has_time(record)) first_->take({record, timed.time});
}

void RecordFeed::send_decoded(const hardware_trace::TraceItem& item) {
  if (const auto* sample = std::get_if<sources::DecodedSample>(&item)) {
    const auto record = encode_sample(*sample, reader_.metadata().events[sample->event]);
    first_->take({.record = {record.data(), kernel::ByteOrder::native},
                  .time = sample->head.time,
                  .is_decoded = true});
  } else if (const auto* error = std::get_if<events::TraceError>(&item)) {
    send_timed({error->origin.time, perfdata::encode_trace_error(*error).data()});
  } else {
    send_timed(std::get<perfdata::TimedRecord>(item));
  }
}

void RecordFeed::observe(Record record, std::uint64_t offset) {
  switch (record.type()) {
    case perfdata::feature_record:
      copy_unknown_feature(record);
      [[fallthrough]];
    case perfdata::attributes_record:
    case perfdata::tracing_data_record:
      has_news_ = true;
      return;
    case perfdata::build_id_record:
      return output_->add_build_ids({record.data(), record.size()});
    case perfdata::compressed_record:
    case perfdata::compressed2_record:
      return;  // What they hold comes next.
    case perfdata::event_type_record:
      if (!output_->is_pipe() && perfdata::CarriedFeatures::is_piece(record)) return;
      break;
    case perfdata::auxtrace_record:
      return send_trace(record, offset);
    case perfdata::finished_round_record:
    case perfdata::finished_init_record:
      if (by_time_) return;
      break;
    default:
      break;
  }
  if (has_news_) [[unlikely]] {
    // A new event's name follows it. Sent before the event, perf would give it to another.
    if (record.type() == perfdata::event_update_record) {
      updates_.emplace_back(record.data(), record.size());
      return;
    }
    send_news();
  }
  if (!by_time_ || !has_time(record)) first_->take({record});
}

void RecordFeed::send_trace(Record record, std::uint64_t offset) {
  const auto& input = reader_.input();
  if (!input.seekable) throw Error("a hardware trace cannot be read from this pipe: save it first");
  const perfdata::Section trace{offset + record.size(), record.body().u64()};
  // The reader warns of one that is cut short.
  if (trace.offset > input.size || trace.size > input.size - trace.offset) return;
  first_->take({.record = record, .trace = read_section(input, trace)});
}

}  // namespace perfhost::rewrite
