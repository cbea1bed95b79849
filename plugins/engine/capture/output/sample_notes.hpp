#pragma once

#include <algorithm>
#include <utility>

#include "engine/capture/output/sampled_code.hpp"
#include "engine/capture/output/unidentified_code.hpp"
#include "engine/perfdata/event_index.hpp"

namespace perfhost::capture {

// What the end of a recording needs to know of the samples that one thread has written.
struct SampleNotes {
  struct Wanted {
    bool pages = false;
    bool addresses = false;
  };

  void note(kernel::Record sample, const perfdata::EventIndex& events, Wanted wanted) {
    ++count;
    const std::uint32_t event = events.event_of(sample);
    if (event == perfdata::EventIndex::unknown) return;
    const auto& layout = events.layout(event);
    if (wanted.pages) code.note(sample, layout);
    if (wanted.addresses) addresses.note(sample, layout);
    if (const std::uint64_t time = layout.time(sample); time != 0) {
      first_time = std::min(first_time, time);
      last_time = std::max(last_time, time);
    }
  }

  void take_from(SampleNotes& other) {
    count += std::exchange(other.count, 0);
    first_time = std::min(first_time, other.first_time);
    last_time = std::max(last_time, other.last_time);
    code.add(std::exchange(other.code, {}));
    addresses.add(std::exchange(other.addresses, {}));
  }

  std::uint64_t count = 0;
  std::uint64_t first_time = UINT64_MAX;
  std::uint64_t last_time = 0;
  SampledCode code;
  SampledAddresses addresses;
};

}  // namespace perfhost::capture
