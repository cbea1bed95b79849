#include "engine/perfdata/part_files.hpp"

#include <algorithm>
#include <utility>

#include "os/file_descriptor.hpp"
#include "system/sysfs.hpp"

namespace perfhost::perfdata {
namespace {

constexpr std::size_t part_step = 64 << 10;

}  // namespace

std::vector<std::filesystem::path> list_part_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  for (const auto& name : kernel::names_in(folder)) {
    if (name.starts_with("data.") && name.find_first_not_of("0123456789", 5) == std::string::npos)
      paths.push_back(folder / name);
  }
  return paths;
}

PartFiles::PartFiles(const std::filesystem::path& folder, kernel::ByteOrder order) : order_(order) {
  for (const auto& path : list_part_files(folder)) {
    parts_.push_back({path.filename(), kernel::open_regular_file(path)});
    if (!parts_.back().file) kernel::throw_errno("cannot open " + path.string());
  }
}

std::size_t PartFiles::whole_size(std::string_view bytes) const {
  if (bytes.size() < kernel::record_header_size) return 0;
  const std::size_t size = kernel::Record(bytes.data(), order_).size();
  if (size < kernel::record_header_size) throw kernel::MalformedData("a record has no size");
  return size <= bytes.size() ? size : 0;
}

bool PartFiles::read_more(Part& part) try {
  if (part.decompressor.has_output()) {
    part.decompressor.fill(scratch_);
    std::string_view rest = part.inflated.append(scratch_.unread());
    while (const std::size_t size = whole_size(rest)) {
      part.records += rest.substr(0, size);
      rest.remove_prefix(size);
    }
    part.inflated.erase(0, part.inflated.size() - rest.size());
    return true;
  }
  if (const std::size_t size = whole_size(std::string_view(part.stored).substr(part.position))) {
    const kernel::Record record(&part.stored[part.position], order_);
    if (record.type() == compressed_record || record.type() == compressed2_record) {
      part.decompressor.feed(record);
    } else {
      part.records.append(record.data(), size);
    }
    part.position += size;
    return true;
  }
  part.stored.erase(0, std::exchange(part.position, 0));
  const std::size_t kept = part.stored.size();
  part.stored.resize(kept + part_step);
  part.stored.resize(kept + part.file.read(std::span(part.stored).subspan(kept)));
  if (part.stored.size() != kept) return true;
  if (kept != 0 || !part.inflated.empty()) damaged_name_ = part.name;
  return false;
} catch (const kernel::MalformedData&) {
  damaged_name_ = part.name;
  return false;
}

std::size_t PartFiles::move_records(Part& part, std::span<char> space,
                                    const EventIndex& events) const {
  const auto fitting = std::string_view(part.records).substr(0, space.size());
  std::size_t taken = 0;
  while (const std::size_t size = whole_size(fitting.substr(taken))) {
    const kernel::Record record(&fitting[taken], order_);
    taken += size;
    if (record.type() >= first_tool_record) continue;
    const std::uint32_t event = events.event_of(record);
    if (event == EventIndex::unknown) continue;
    const auto& layout = events.layout(event);
    if (record.type() != PERF_RECORD_SAMPLE) {
      part.time = layout.trailer_time(record);
    } else if (size >= layout.head_size()) {
      part.time = layout.time(record);
    }
  }
  fitting.copy(space.data(), taken);
  part.records.erase(0, taken);
  return taken;
}

bool PartFiles::fill(Block& block, const EventIndex& events) {
  while (!parts_.empty()) {
    const auto part = std::ranges::min_element(parts_, {}, &Part::time);
    while (part->file && part->records.size() < Block::capacity) {
      if (!read_more(*part)) part->file = {};
    }
    if (const std::size_t size = move_records(*part, block.space(), events)) {
      block.fill(size);
      return true;
    }
    parts_.erase(part);
  }
  return false;
}

}  // namespace perfhost::perfdata
