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
  ring.emplace(owner().descriptor(), pages, mode);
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

// False for a real sample. Pieces may have none: it was dropped, or a filter did not pass it, or
// they are of a process that is not recorded. The code that they tell of is wanted all the same.
bool EventBuffer::take_piece(kernel::Record record, const perfdata::EventIndex& events) {
  if (!piece_layout) return false;
  const auto piece = StackPieces::head_of(record, piece_layout->head_size());
  if ((!piece || piece->is_first != 0) && !pieces_.list().empty()) {
    codes->take_from(pieces_.list());
    if (!piece && events.layout_of(record).pid_and_tid(record) != thread_of_pieces_)
      pieces_.clear();
  }
  if (!piece) return false;
  if (piece->is_first != 0) pieces_.clear();
  thread_of_pieces_ = piece_layout->pid_and_tid(record);
  pieces_.take_raw(record, piece_layout->head_size());
  return true;
}

std::optional<std::uint64_t> EventBuffer::drain_into(std::string& records,
                                                     const perfdata::EventIndex& events,
                                                     const Take& take) {
  if (!ring) return std::nullopt;
  // The kernel reports a loss only with the next record that fits, which may never come.
  const std::size_t roomy_size = ring->size() - std::min(largest_mapping_record, ring->size() / 4);
  const std::size_t start = records.size();
  std::size_t drained = 0;

  bool has_loss = false;
  pieces_.clear();
  ring->drain_to_mark([&](kernel::Record record) -> std::size_t {
    const bool is_sample = record.type() == PERF_RECORD_SAMPLE;
    drained += record.size();
    // Pieces stay in the buffer until their sample has come.
    if (is_sample && take_piece(record, events)) return pieces_.raw_size();
    if (is_sample) has_huge_samples_ = pieces_.are_huge();
    // The order must hold: a reader subtracts each count of a group from the next.
    if (!is_sample || !take || records.size() != start || !take(record, pieces_)) {
      if (is_sample) pieces_.append_records(records);
      records.append(record.data(), record.size());
    }
    pieces_.clear();
    if (record.type() == PERF_RECORD_LOST) {
      label_loss(&records[records.size() - record.size()]);
      // One at the very start tells of the last time that the buffer was full.
      has_loss = has_loss || drained != record.size() || !was_full_;
      has_overflowed_ = true;
    }
    if (trackers.empty()) return 0;
    const auto& layout = events.layout_of(record);
    const std::uint64_t time = is_sample ? layout.time(record) : layout.trailer_time(record);
    latest_time_ = std::max(latest_time_, time);
    if (!has_loss && drained <= roomy_size) last_time_ = time;
    return 0;
  });
  if (drained == 0) return std::nullopt;
  const bool is_full = was_full_ = drained > roomy_size;
  if (trackers.empty() || (!is_full && !has_loss)) return std::nullopt;
  if (trackers_count_losses) {
    const std::uint64_t lost = lost_by_trackers();
    if (std::exchange(known_losses_, lost) == lost) return std::nullopt;
  }
  return last_time_ + 1;
}

}  // namespace perfhost::capture
