#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/perfdata/event_index.hpp"

namespace perfhost::perfdata {

struct TimedRecord {
  std::uint64_t time;  // 0 for a record without one, which then goes first.
  const char* bytes;
};

// Samples of one thread and one event that lie together and are in time order, or else one record
// of another kind. Records are ordered and dealt out by the stretch, so the thread that does so
// need not look at each.
struct Stretch {
  // What orders records: their times, and among equals their places in the file.
  struct Key {
    std::uint64_t time;
    std::uint64_t place;

    auto operator<=>(const Key&) const = default;
  };

  std::uint64_t time = 0;  // As in TimedRecord. If the two are equal, that stands for all.
  std::uint64_t last_time = 0;
  std::uint64_t place = 0;
  const char* bytes = nullptr;
  std::uint32_t size = 0;
  std::uint32_t event = 0;
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::uint16_t samples = 0;
  std::uint8_t modes = 0;   // A bit for each that they were taken in, or that it had before a cut.
  bool ends_slice = false;  // See OrderQueue::take_slice.

  bool may_have(std::uint8_t mode) const { return (modes >> mode & 1U) != 0; }
  Key key() const { return {time, place}; }
  Key last_key() const { return {last_time, place}; }

  [[gnu::always_inline]] void for_each_sample(kernel::ByteOrder order, const auto& visit) const {
    for (const char *next = bytes, *end = samples != 0 ? bytes + size : bytes; next != end;) {
      const kernel::Record sample(next, order);
      next += sample.size();
      __builtin_prefetch(next + 1024);  // The block has left the cache since it was scanned.
      visit(sample);
    }
  }

  // These two take samples off its start. The first must leave some.
  Stretch take_before(Key bound, const kernel::SampleLayout& layout, kernel::ByteOrder order);
  Stretch take_first(const kernel::SampleLayout& layout, kernel::ByteOrder order) {
    Stretch first = *this;
    first.last_time = time;
    first.size = kernel::Record(bytes, order).size();
    first.samples = 1;
    bytes += first.size;
    size -= first.size;
    if (--samples != 0 && time != last_time) time = layout.time({bytes, order});
    return first;
  }
};

// The stretch that starts with a whole sample of that event. Throws MalformedData for that one.
Stretch scan_stretch(std::string_view records, std::uint32_t event, const EventIndex& events,
                     kernel::ByteOrder order);

// The stretches in any part of a stream of records, which lies at that position in it. It has to
// guess where a record starts, so use one only on arriving at its start.
std::vector<Stretch> find_stretches(std::string_view bytes, std::uint64_t position,
                                    const EventIndex& events, kernel::ByteOrder order);

// One record as a stretch. It has no size if it is to be left out: a sample of no known event.
Stretch stretch_of(TimedRecord record, const EventIndex& events, kernel::ByteOrder order);

}  // namespace perfhost::perfdata
