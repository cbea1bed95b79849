#include "perfdata/writer.hpp"

#include <array>

namespace perfhost::perfdata {
namespace {

using kernel::ByteWriter;
using kernel::make_record;

constexpr std::uint64_t event_entry_size = sizeof(perf_event_attr) + sizeof(Section);

}  // namespace

Writer::Writer(kernel::FileDescriptor output, Layout layout, std::span<const Event> events,
               Features features)
    : output_(std::move(output)), layout_(layout), features_(std::move(features)) {
  features_[Feature::event_descriptions] = encode_event_descriptions(events);
  if (layout == Layout::file) {
    start_file(events);
  } else {
    start_pipe(events);
  }
}

void Writer::start_file(std::span<const Event> events) {
  ByteWriter ids;
  ByteWriter entries;
  for (const auto& event : events) {
    const Section section{file_header_size + ids.bytes().size(), 8 * event.ids.size()};
    entries.object(event.attributes).object(section);
    for (const std::uint64_t id : event.ids) ids.u64(id);
  }
  event_entries_ = {file_header_size + ids.bytes().size(), entries.bytes().size()};
  data_offset_ = event_entries_.offset + event_entries_.size;
  write_records(file_header(0) + ids.bytes() + entries.bytes());
}

void Writer::start_pipe(std::span<const Event> events) {
  auto prelude = ByteWriter().u64(magic).u64(pipe_header_size).bytes();
  for (const auto& event : events) {
    ByteWriter body;
    body.object(event.attributes);
    for (const std::uint64_t id : event.ids) body.u64(id);
    prelude += make_record(attributes_record, 0, body.bytes());
  }
  for (const auto& [feature, content] : features_) {
    if (feature == Feature::tracing_data) {
      // It is too long for a record, and so follows one.
      const std::size_t padding = -content.size() % 8;
      prelude +=
          make_record(tracing_data_record, 0, ByteWriter().u32(content.size() + padding).bytes());
      prelude += ByteWriter().append(content).zeros(padding).bytes();
      continue;
    }
    // A record cannot hold a very long command line, and a recording is whole without it.
    if (content.size() + 32 > kernel::largest_record_size) continue;
    prelude +=
        make_record(feature_record, 0,
                    ByteWriter().u64(static_cast<std::uint64_t>(feature)).append(content).bytes());
  }
  write_records(prelude);
}

std::string Writer::file_header(std::uint64_t data_size) const {
  std::array<std::uint64_t, feature_bit_count / 64> bitmap{};
  for (const auto& [feature, content] : features_) {
    const auto bit = static_cast<std::size_t>(feature);
    if (data_size != 0) bitmap.at(bit / 64) |= std::uint64_t{1} << (bit % 64);
  }
  ByteWriter header;
  header.u64(magic).u64(file_header_size).u64(event_entry_size).object(event_entries_);
  return header.object(Section{data_offset_, data_size}).object(Section{}).object(bitmap).bytes();
}

void Writer::write_records(std::string_view records) {
  output_.write(records);
  size_ += records.size();
}

void Writer::end_round() { write_records(make_record(finished_round_record, 0, {})); }

void Writer::add_build_id(const BuildId& build_id) {
  if (layout_ == Layout::pipe) return write_records(encode_build_id(build_id));
  features_[Feature::build_ids] += encode_build_id(build_id);
}

void Writer::finish(Features last_features) {
  if (layout_ == Layout::pipe) return;
  if (size_ == data_offset_) end_round();  // A data size of 0 would mark the file as unfinished.
  last_features.merge(features_);
  features_ = std::move(last_features);
  const std::uint64_t data_size = size_ - data_offset_;
  const std::uint64_t contents_offset = size_ + features_.size() * sizeof(Section);
  ByteWriter index;
  std::string contents;
  for (const auto& [feature, content] : features_) {
    index.object(Section{contents_offset + contents.size(), content.size()});
    contents += content;
  }
  write_records(index.bytes() + contents);
  output_.write_at(file_header(data_size), 0);
}

}  // namespace perfhost::perfdata
