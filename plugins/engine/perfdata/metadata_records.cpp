#include "engine/perfdata/metadata_records.hpp"

#include <algorithm>
#include <bit>

namespace perfhost::perfdata {

void add_to_metadata(kernel::Record record, Metadata& metadata, EventIndex& events) {
  auto body = record.body();
  switch (record.type()) {
    case attributes_record: {
      auto peek = body;
      peek.u32();
      const auto attributes = body.bytes(std::max<std::uint32_t>(peek.u32(), PERF_ATTR_SIZE_VER0));
      return metadata.add_event(attributes, body.words(body.rest().size() / 8));
    }
    case feature_record: {
      const std::uint64_t feature = body.u64();
      if (feature > static_cast<std::uint64_t>(Feature::last_known)) return;
      return metadata.add_feature(static_cast<Feature>(feature), std::string(body.rest()));
    }
    case event_update_record: {
      const std::uint64_t what = body.u64();
      const std::uint32_t index = events.event_with_id(body.u64());
      if (index == EventIndex::unknown) return;
      auto& event = metadata.events[index];
      if (what == event_update_name) event.name = body.trailing_text();
      if (what == event_update_unit) event.unit = body.trailing_text();
      if (what == event_update_scale) event.scale = std::bit_cast<double>(body.u64());
      return;
    }
    case build_id_record:
      return metadata.add_build_id(record);
    case simpleperf_event_ids_record: {
      // Of the counters that it opened after it wrote its header.
      const auto pairs = body.words(body.u64(), 2);
      for (std::size_t word = 0; word < pairs.size(); word += 2) {
        if (pairs[word] < events.size())
          events.add_id(pairs[word + 1], static_cast<std::uint32_t>(pairs[word]));
      }
      return;
    }
    default:
      return;
  }
}

}  // namespace perfhost::perfdata
