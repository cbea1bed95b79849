#include "engine/capture/output/name_keeper.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "engine/symbols/elf/inner_image.hpp"

namespace perfhost::capture {
namespace {

constexpr std::size_t device_offset = kernel::record_header_size + 32;

void mark_build_id(char* record, bool has_one) {
  const auto others =
      kernel::Record(record, kernel::ByteOrder::native).misc() & ~PERF_RECORD_MISC_MMAP_BUILD_ID;
  const auto misc =
      static_cast<std::uint16_t>(others | (has_one ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));
  std::memcpy(record + offsetof(perf_event_header, misc), &misc, sizeof(misc));
}

// The path is the same, and so is the size.
void write_without_build_id(char* record, const kernel::MappingRecord& mapping) {
  const auto body = mapping.mmap2_body();
  body.copy(record + kernel::record_header_size, body.size());
  mark_build_id(record, false);
}

// It takes the place of the device and the inode.
void add_build_id(char* record, std::string_view build_id) {
  const auto field = kernel::ByteWriter()
                         .object(static_cast<std::uint8_t>(build_id.size()))
                         .zeros(3)
                         .append(build_id)
                         .zeros(20 - build_id.size())
                         .bytes();
  field.copy(record + device_offset, field.size());
  mark_build_id(record, true);
}

bool tells_of_process(kernel::Record record) {
  const std::uint32_t type = record.type();
  return (type == PERF_RECORD_MMAP2 && record.mode() == PERF_RECORD_MISC_USER) ||
         type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_COMM;
}

}  // namespace

NameKeeper::NameKeeper(const kernel::Machine& machine, std::span<const events::Event> events,
                       const Settings& settings)
    : attributes_(events.front().attributes),
      // Only where the kernel adds them too, so that whatever reads its records reads ours.
      adds_build_ids_(std::ranges::any_of(
          events, [](const auto& event) { return event.attributes.build_id != 0; })),
      has_cache_(!settings.cache_folder.empty()),
      is_system_wide_(settings.is_system_wide),
      copies_files_(settings.copies_files),
      loaded_(machine),
      held_(std::make_shared<symbols::HeldFiles>(machine, settings.cache_folder)) {
  for (const auto& event : events) events_.add(event);
  const bool has_times = std::ranges::all_of(events, [](const auto& event) {
    return (event.attributes.sample_type & PERF_SAMPLE_TIME) != 0;
  });
  if (settings.logs_jits && has_times) jits_.emplace(machine, attributes_);
}

void NameKeeper::settle_mapping(char* record, kernel::Date date, bool is_new) {
  auto mapping = kernel::MappingRecord::parse({record, kernel::ByteOrder::native});
  if (const auto moved = loaded_.start_of_moved_text(mapping)) {
    // Memory before it may be a JIT's, which the kernel reports as one with its neighbour.
    mapping.length = *moved - mapping.start;
    if (mapping.length == 0) mapping.start = 0;  // perf would put an empty one among the others.
    return write_without_build_id(record, mapping);
  }
  // A copy of all that a machine runs would cost too much.
  const auto [build_id, checksum, image_offset] = held_->hold(
      mapping,
      {date, copies_files_ && (is_new || !is_system_wide_), adds_build_ids_ && has_cache_});
  loaded_.map(mapping, checksum != 0 || !build_id.empty());
  if (checksum != 0) {
    mapping.inode.generation = std::uint64_t{checksum} << 32 | mapping.inode.own_generation();
    if (image_offset != 0) symbols::note_image_offset(mapping, image_offset);
    write_without_build_id(record, mapping);
  } else if (adds_build_ids_ && mapping.build_id.empty() && !build_id.empty() &&
             (mapping.protection & PROT_EXEC) != 0) {
    add_build_id(record, build_id);
  }
}

void NameKeeper::settle(std::span<char> records) {
  std::vector<std::pair<std::uint64_t, char*>> by_time;
  for (std::size_t offset = 0; offset < records.size();) {
    const kernel::Record record(&records[offset], kernel::ByteOrder::native);
    if (tells_of_process(record)) {
      const auto& layout = events_.layout_of(record);
      by_time.emplace_back(layout.trailer_time(record), &records[offset]);
    }
    offset += record.size();
  }
  if (by_time.empty()) return;
  std::ranges::sort(by_time);
  const kernel::Date epoch = -kernel::event_clock_offset(attributes_, CLOCK_REALTIME);
  for (const auto& [time, bytes] : by_time) {
    const kernel::Record record(bytes, kernel::ByteOrder::native);
    const kernel::Date date = epoch + static_cast<std::int64_t>(time);
    if (record.type() == PERF_RECORD_MMAP2) {
      settle_mapping(bytes, time != 0 ? date : INT64_MAX, time != 0);
    } else {
      loaded_.play_task(record);
    }
    if (jits_) jits_->play(record, time, date);
  }
}

}  // namespace perfhost::capture
