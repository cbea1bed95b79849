#include "engine/perfdata/writer.hpp"

#include <array>

#include "engine/perfdata/encoder.hpp"

namespace perfhost::perfdata {
namespace {

constexpr std::uint64_t event_entry_size = Encoder::attributes_size + sizeof(Section);

}  // namespace

Writer::Writer(kernel::FileDescriptor output, Layout layout, std::span<const Event> events,
               Features features, kernel::ByteOrder order)
    : output_(std::move(output)),
      layout_(layout),
      order_(order),
      events_(events.begin(), events.end()),
      features_(std::move(features)) {
  features_[Feature::event_descriptions] = encode_event_descriptions(events, order);
  if (layout == Layout::file) {
    const auto table = event_table(file_header_size) + early_features();
    data_offset_ = file_header_size + table.size();
    write_records(file_header(0) + table);
    return;
  }
  auto prelude = Encoder(order).u64(magic).u64(pipe_header_size).bytes();
  for (const auto& event : events) prelude += event_record(event);
  for (const auto& [feature, content] : features_) prelude += feature_records(feature, content);
  if (!fits_pipe(Feature::event_descriptions, features_[Feature::event_descriptions], order)) {
    for (const auto& event : events) prelude += name_record(event);
  }
  write_records(prelude);
}

// The ids, and then the entries that point to them.
std::string Writer::event_table(std::uint64_t offset) {
  Encoder ids(order_);
  Encoder entries(order_);
  for (const auto& event : events_) {
    entries.attributes(event.attributes)
        .section({offset + ids.bytes().size(), 8 * event.ids.size()});
    for (const std::uint64_t id : event.ids) ids.u64(id);
  }
  event_entries_ = {offset + ids.bytes().size(), entries.bytes().size()};
  return ids.bytes() + entries.bytes();
}

// No section points to these, so other readers pass over them.
std::string Writer::early_features() const {
  Encoder block(order_);
  block.append(early_features_magic);
  for (const auto& [feature, content] : features_)
    block.u32(static_cast<std::uint32_t>(feature)).u32(content.size()).append(content);
  return block.bytes() + std::string(-block.bytes().size() % 8, '\0');
}

std::string Writer::event_record(const Event& event) const {
  Encoder body(order_);
  body.attributes(event.attributes);
  for (const std::uint64_t id : event.ids) body.u64(id);
  return body.record(attributes_record);
}

std::string Writer::name_record(const Event& event) const {
  if (event.ids.empty()) return {};
  Encoder body(order_);
  body.u64(event_update_name).u64(event.ids.front()).text(event.name);
  return body.record(event_update_record);
}

bool Writer::fits_pipe(Feature feature, std::string_view content, kernel::ByteOrder order) {
  // perf 6.1 knows no later feature, and forgets to swap the bytes of a feature record.
  return feature == Feature::tracing_data ||
         (feature <= Feature::pmu_capabilities && order == kernel::ByteOrder::native &&
          content.size() + 32 <= kernel::largest_record_size);
}

std::string Writer::feature_records(Feature feature, std::string_view content) const {
  if (feature == Feature::build_ids) return std::string(content);  // They are records already.
  if (!fits_pipe(feature, content, order_)) return {};
  Encoder body(order_);
  if (feature != Feature::tracing_data) {
    return body.u64(static_cast<std::uint64_t>(feature)).append(content).record(feature_record);
  }
  // It is too long for a record, and so follows one.
  const std::size_t padding = -content.size() % 8;
  auto record = body.u32(content.size() + padding).record(tracing_data_record);
  return record.append(content).append(padding, '\0');
}

std::string Writer::file_header(std::uint64_t data_size) const {
  std::array<std::uint64_t, feature_bit_count / 64> bitmap{};
  for (const auto& [feature, content] : features_) {
    const auto bit = static_cast<std::size_t>(feature);
    if (data_size != 0) bitmap.at(bit / 64) |= std::uint64_t{1} << (bit % 64);
  }
  Encoder header(order_);
  header.u64(magic).u64(file_header_size).u64(event_entry_size).section(event_entries_);
  header.section({data_offset_, data_size}).section({});
  for (const std::uint64_t word : bitmap) header.u64(word);
  return header.bytes();
}

void Writer::write_records(std::string_view records) {
  output_.write(records);
  size_ += records.size();
}

void Writer::end_round() { write_records(Encoder(order_).record(finished_round_record)); }

void Writer::add_event(const Event& event) {
  events_.push_back(event);
  if (layout_ == Layout::pipe) write_records(event_record(event) + name_record(event));
}

void Writer::add_feature(Feature feature, std::string content) {
  if (layout_ == Layout::pipe) return write_records(feature_records(feature, content));
  features_[feature] = std::move(content);
}

void Writer::add_build_id(const BuildId& build_id) {
  if (layout_ == Layout::pipe) return write_records(encode_build_id(build_id, order_));
  features_[Feature::build_ids] += encode_build_id(build_id, order_);
}

void Writer::finish(Features last_features) {
  if (layout_ == Layout::pipe) return;
  if (size_ == data_offset_) end_round();  // A data size of 0 would mark the file as unfinished.
  const bool has_late_events = event_entries_.size != events_.size() * event_entry_size;
  if (has_late_events) {
    features_[Feature::event_descriptions] = encode_event_descriptions(events_, order_);
  }
  last_features.merge(features_);
  features_ = std::move(last_features);
  const std::uint64_t data_size = size_ - data_offset_;
  const std::uint64_t contents_offset = size_ + features_.size() * sizeof(Section);
  Encoder index(order_);
  std::string contents;
  for (const auto& [feature, content] : features_) {
    index.section({contents_offset + contents.size(), content.size()});
    contents += content;
  }
  write_records(index.bytes() + contents);
  if (has_late_events) write_records(event_table(size_));
  output_.write_at(file_header(data_size), 0);
}

}  // namespace perfhost::perfdata
