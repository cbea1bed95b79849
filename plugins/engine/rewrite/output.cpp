#include "engine/rewrite/output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/perfdata/encoder.hpp"
#include "engine/perfdata/trace_index.hpp"

namespace perfhost::rewrite {
namespace {

using perfdata::Encoder;
using perfdata::Feature;
using perfdata::Writer;

constexpr std::size_t buffer_size = 256 << 10;

}  // namespace

Output::Output(const Host& host, const std::string& path, kernel::ByteOrder order)
    : host_(host), file_(path), order_(order) {
  // Without this one, perf distrusts the list of features in a file of the other byte order.
  if (order == kernel::ByteOrder::swapped && !is_pipe()) {
    features_[Feature::host_name] = Encoder(order).counted_text("").bytes();
  }
}

Writer& Output::writer() {
  if (writer_) return *writer_;
  try {
    return writer_.emplace(file_.take_descriptor(),
                           is_pipe() ? Writer::Layout::pipe : Writer::Layout::file, events_,
                           is_pipe() ? features_ : perfdata::Features(), order_);
  } catch (const std::length_error&) {
    throw Error("an event has more ids than the pipe format has room for: write a file with -o");
  }
}

void Output::add_event(events::Event event) {
  if (!writer_) return events_.push_back(std::move(event));
  flush();
  writer().add_event(event);
}

void Output::replace_events(std::vector<events::Event> events) {
  events_ = std::move(events);
  features_.erase(Feature::groups);
  features_.erase(Feature::tracing_data);
}

bool Output::has_place_for(Feature feature, std::string_view content) {
  // These describe the input's own layout.
  if (feature == Feature::compression || feature == Feature::auxtrace ||
      feature == Feature::event_descriptions || feature == Feature::directory_format) {
    return false;
  }
  if (!is_pipe() || Writer::fits_pipe(feature, content, order_)) return true;
  left_out_.push_back(static_cast<std::uint32_t>(feature));
  return false;
}

void Output::add_feature(Feature feature, std::string content) {
  if (feature == Feature::build_ids) return add_build_ids(content);
  if (!has_place_for(feature, content)) return;
  if (is_pipe() && writer_) {
    flush();
    writer().add_feature(feature, std::move(content));
  } else {
    features_[feature] = std::move(content);
  }
}

void Output::add_build_id(const perfdata::BuildId& build_id) {
  add_build_ids(perfdata::encode_build_id(build_id, order_));
}

void Output::add_build_ids(std::string_view records) {
  while (records.size() >= kernel::record_header_size) {
    const kernel::Record record(records.data(), order_);
    if (record.size() < kernel::record_header_size || record.size() > records.size()) return;
    // In a file they need no type.
    auto& target = is_pipe() ? buffer_ : features_[Feature::build_ids];
    target += Encoder(order_).u32(perfdata::build_id_record).bytes();
    target += records.substr(4, record.size() - 4);
    records.remove_prefix(record.size());
  }
}

void Output::take(const Item& item) {
  if (item.record.type() == perfdata::auxtrace_record) return write_trace(item);
  buffer_.append(item.record.data(), item.record.size());
  if (buffer_.size() >= buffer_size) flush();
}

void Output::write_trace(const Item& item) {
  flush();
  traces_.push_back({writer().size(), item.record.size()});
  writer().write_records({item.record.data(), item.record.size()});
  writer().write_records(item.trace);
}

void Output::flush() {
  if (buffer_.empty()) return;
  if (makes_rounds_) buffer_ += Encoder(order_).record(perfdata::finished_round_record);
  writer().write_records(buffer_);
  buffer_.clear();
}

void Output::finish() {
  flush();
  if (!traces_.empty() && !is_pipe()) {
    features_[Feature::auxtrace] = perfdata::encode_trace_index(traces_, order_);
  }
  writer().finish(features_);
  file_.publish();
  if (left_out_.empty()) return;
  host_.warn(fmt::format(
      "perf cannot read these header features from a pipe, so only a file would keep them: {}",
      fmt::join(left_out_, ", ")));
}

}  // namespace perfhost::rewrite
