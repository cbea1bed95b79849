#pragma once

#include "engine/sources/hardware-trace/itrace_options.hpp"
#include "engine/sources/hardware-trace/decoder.hpp"

namespace perfhost::decoding {

// The events whose samples are made from a trace.
struct DecodedEvents {
  // What writing a sample needs to know. An id of 0 means that the event is not wanted.
  struct Slot {
    std::uint64_t id = 0;
    std::uint64_t fields = 0;
    bool only_changes = false;
  };

  // Throws if the recording has no event for the trace.
  DecodedEvents(const Trace& trace, const Choice& choice, const perfdata::Metadata& metadata,
                bool is_per_cpu);

  std::vector<perfdata::Event> all;
  Slot branches;
  Slot instructions;
  Slot transactions;
  std::vector<Slot> own;  // By the decoder's index.
};

// Whether an event's samples are single branches, each to its `address`.
inline bool is_branch_event(const perfdata::Event& event) {
  const auto& attributes = event.attributes;
  return attributes.type == PERF_TYPE_HARDWARE && !attributes.freq &&
         attributes.config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS && attributes.sample_period == 1 &&
         (attributes.sample_type & PERF_SAMPLE_ADDR) != 0;
}

}  // namespace perfhost::decoding
