#pragma once

#include <unordered_map>
#include <vector>

#include "abi/sample_layout.hpp"
#include "engine/perfdata/metadata.hpp"

namespace perfhost::perfdata {

// Finds the event that a record belongs to.
class EventIndex {
 public:
  static constexpr std::uint32_t unknown = UINT32_MAX;

  void add(const Event& event) {
    for (const std::uint64_t id : event.ids) by_id_.emplace(id, size());
    layouts_.emplace_back(event.attributes);
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(layouts_.size()); }
  const kernel::SampleLayout& layout(std::uint32_t event) const { return layouts_[event]; }

  std::uint32_t event_with_id(std::uint64_t id) const {
    const auto found = by_id_.find(id);
    return found != by_id_.end() ? found->second : unknown;
  }

  std::uint32_t event_of(kernel::Record record) const {
    if (layouts_.size() == 1) return 0;
    if (layouts_.empty()) return unknown;
    // All events keep the id in the same place. The tool's own records have id 0.
    const std::uint64_t id = layouts_.front().event_id(record).value_or(0);
    return id == 0 ? 0 : event_with_id(id);
  }

  // The layout of the record's event, or else that of the first.
  const kernel::SampleLayout& layout_of(kernel::Record record) const {
    const std::uint32_t event = event_of(record);
    return layouts_[event != unknown ? event : 0];
  }

  // Of one of the kernel's records. 0 if it has none.
  std::uint64_t time_of(kernel::Record record) const {
    const std::uint32_t event = event_of(record);
    if (event == unknown) return 0;
    return record.type() == PERF_RECORD_SAMPLE ? layouts_[event].time(record)
                                               : layouts_[event].trailer_time(record);
  }

  void add_id(std::uint64_t id, std::uint32_t event) { by_id_.emplace(id, event); }

 private:
  std::vector<kernel::SampleLayout> layouts_;
  std::unordered_map<std::uint64_t, std::uint32_t> by_id_;
};

}  // namespace perfhost::perfdata
