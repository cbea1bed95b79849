#include "engine/perfdata/stretch.hpp"

#include <algorithm>

#include "engine/perfdata/format.hpp"

namespace perfhost::perfdata {

namespace {

using kernel::ByteOrder;
using kernel::Record;

// To cut a stretch, its records must be walked.
constexpr std::uint16_t most_samples = 256;

std::uint8_t mode_bit(Record sample) { return static_cast<std::uint8_t>(1U << sample.mode()); }

Stretch start_with(Record sample, std::uint32_t event, const kernel::SampleLayout& layout) {
  const auto head = layout.head(sample);
  return {.time = head.time,
          .last_time = head.time,
          .bytes = sample.data(),
          .size = sample.size(),
          .event = event,
          .pid = head.pid,
          .tid = head.tid,
          .samples = 1,
          .modes = mode_bit(sample)};
}

// With the byte order a constant, reading a field is one load.
template <ByteOrder Order>
Stretch scan(std::string_view records, std::uint32_t event, const EventIndex& events) {
  const auto layout = events.layout(event);
  const Record first(records.data(), Order);
  layout.validate(first);
  auto stretch = start_with(first, event, layout);
  const bool has_ids = events.size() > 1;
  const auto id = layout.event_id(first);
  // Two times mean that there is none, and they do not mix with others.
  const std::uint64_t latest = stretch.time == 0 ? 0 : UINT64_MAX - 1;
  const std::uint64_t thread = layout.pid_and_tid(first);
  const std::size_t head_size = layout.head_size();
  std::size_t size = stretch.size;
  std::uint64_t last_time = stretch.time;
  unsigned samples = 1;
  unsigned modes = stretch.modes;
  for (; samples < most_samples && records.size() - size >= head_size; ++samples) {
    const Record next(records.data() + size, Order);
    __builtin_prefetch(next.data() + 512);
    if (next.type() != PERF_RECORD_SAMPLE) break;
    if (layout.has_tail() || next.size() != head_size) {
      if (next.size() % 8 != 0 || next.size() > records.size() - size || !layout.is_sound(next))
        break;
    }
    const std::uint64_t time = layout.time(next);
    if (layout.pid_and_tid(next) != thread || time < last_time || time > latest ||
        (has_ids && layout.event_id(next) != id))
      break;
    last_time = time;
    size += next.size();
    modes |= mode_bit(next);
  }
  stretch.last_time = last_time;
  stretch.size = static_cast<std::uint32_t>(size);
  stretch.samples = static_cast<std::uint16_t>(samples);
  stretch.modes = static_cast<std::uint8_t>(modes);
  return stretch;
}

// Few other bytes pass for two headers in a row.
bool looks_like_records(std::string_view bytes, ByteOrder order) {
  for (int headers = 0; headers < 2 && bytes.size() >= kernel::record_header_size; ++headers) {
    const Record record(bytes.data(), order);
    if (record.type() == 0 || record.type() >= 2 * first_tool_record || record.size() == 0 ||
        record.size() % 8 != 0)
      return false;
    bytes.remove_prefix(std::min<std::size_t>(record.size(), bytes.size()));
  }
  return true;
}

}  // namespace

Stretch Stretch::take_before(Key bound, const kernel::SampleLayout& layout, ByteOrder order) {
  Stretch head = take_first(layout, order);
  while (key() < bound) {
    __builtin_prefetch(bytes + 512);
    const auto next = take_first(layout, order);
    head.last_time = next.time;
    head.size += next.size;
    ++head.samples;
  }
  return head;
}

Stretch scan_stretch(std::string_view records, std::uint32_t event, const EventIndex& events,
                     ByteOrder order) {
  return order == ByteOrder::native ? scan<ByteOrder::native>(records, event, events)
                                    : scan<ByteOrder::swapped>(records, event, events);
}

std::vector<Stretch> find_stretches(std::string_view bytes, std::uint64_t position,
                                    const EventIndex& events, ByteOrder order) {
  std::vector<Stretch> found;
  for (std::size_t at = -position % 8; at + kernel::record_header_size <= bytes.size();) {
    const auto rest = bytes.substr(at);
    const Record record(rest.data(), order);
    if (!looks_like_records(rest, order) || record.size() > rest.size()) {
      at += 8;
      continue;
    }
    const std::uint32_t event =
        record.type() == PERF_RECORD_SAMPLE ? events.event_of(record) : EventIndex::unknown;
    if (event == EventIndex::unknown) {
      at += record.size();
    } else if (events.layout(event).is_sound(record)) {
      at += found.emplace_back(scan_stretch(rest, event, events, order)).size;
    } else {
      break;
    }
  }
  return found;
}

Stretch stretch_of(TimedRecord timed, const EventIndex& events, ByteOrder order) {
  const Record record(timed.bytes, order);
  Stretch stretch{.bytes = timed.bytes, .size = record.size()};
  if (record.type() == PERF_RECORD_SAMPLE) {
    const std::uint32_t event = events.event_of(record);
    if (event == EventIndex::unknown || record.size() < events.layout(event).head_size()) return {};
    stretch = start_with(record, event, events.layout(event));
  }
  stretch.time = stretch.last_time = timed.time;
  return stretch;
}

}  // namespace perfhost::perfdata
