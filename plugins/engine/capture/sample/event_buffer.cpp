#include "engine/capture/sample/event_buffer.hpp"

#include <linux/limits.h>

#include <algorithm>
#include <utility>

#include "engine/perfdata/format.hpp"

namespace perfhost::capture {
namespace {

constexpr std::size_t largest_mapping_record = PATH_MAX + 256;

}  // namespace

void EventBuffer::map(std::size_t pages, kernel::RingBuffer::Mode mode) {
  ring.emplace(owner(), pages, mode);
}

void EventBuffer::connect_writers() const {
  for (const auto* writers : {&samplers, &trackers}) {
    for (const auto* counter : *writers) {
      if (counter != &owner()) counter->share_buffer_of(owner());
    }
  }
}

std::uint64_t EventBuffer::lost_by_trackers() const {
  std::uint64_t lost = 0;
  for (const auto* counter : trackers) lost += trackers_count_losses ? counter->lost_records() : 0;
  return lost;
}

void EventBuffer::label_loss(char* record) {
  std::uint16_t label = samplers.empty() ? perfdata::lost_no_samples : perfdata::lost_only_samples;
  if (!samplers.empty() && !trackers.empty()) {
    if (!trackers_count_losses) return;
    const std::uint64_t all = kernel::lost_count({record, kernel::ByteOrder::native});
    const std::uint64_t others = std::min(all, lost_by_trackers() - labelled_losses_);
    labelled_losses_ += others;
    const std::uint64_t count = others == all ? all : all - others;
    if (others == all) label = perfdata::lost_no_samples;
    std::memcpy(record + kernel::record_header_size + sizeof(std::uint64_t), &count, sizeof(count));
  }
  std::memcpy(record + offsetof(perf_event_header, misc), &label, sizeof(label));
}

std::optional<std::uint64_t> EventBuffer::drain_into(std::string& records,
                                                     const perfdata::EventIndex& events) {
  if (!ring) return std::nullopt;
  const std::size_t start = records.size();
  ring->drain_into(records);
  if (records.size() == start) return std::nullopt;
  // The kernel reports a loss only with the next record that fits, which may never come.
  const std::size_t roomy_end =
      start + ring->size() - std::min(largest_mapping_record, ring->size() / 4);
  const bool is_full = records.size() > roomy_end;
  bool has_loss = false;
  const char* last_sound = nullptr;
  for (std::size_t offset = start; offset < records.size();) {
    const kernel::Record record(&records[offset], kernel::ByteOrder::native);
    if (record.type() == PERF_RECORD_LOST) {
      label_loss(&records[offset]);
      // One at the very start tells of the last time that the buffer was full.
      has_loss = has_loss || offset != start || !was_full_;
    }
    offset += record.size();
    if (!has_loss && offset <= roomy_end) last_sound = record.data();
  }
  was_full_ = is_full;
  if (last_sound != nullptr) {
    const kernel::Record record(last_sound, kernel::ByteOrder::native);
    const auto& layout = events.layout_of(record);
    last_time_ =
        record.type() == PERF_RECORD_SAMPLE ? layout.time(record) : layout.trailer_time(record);
  }
  if (trackers.empty() || (!is_full && !has_loss)) return std::nullopt;
  if (trackers_count_losses) {
    const std::uint64_t lost = lost_by_trackers();
    if (std::exchange(known_losses_, lost) == lost) return std::nullopt;
  }
  return last_time_ + 1;
}

}  // namespace perfhost::capture
