#pragma once

#include "engine/sources/hardware-trace/decoder.hpp"
#include "engine/sources/hardware-trace/itrace_options.hpp"

namespace perfhost::hardware_trace {

// The events whose samples are made from a trace.
struct DecodedEvents {
  // What making a sample needs to know. An id of 0 means that the event is not wanted.
  struct Slot {
    std::uint64_t id = 0;
    std::uint64_t fields = 0;
    std::uint32_t event = 0;  // Among those of the recording, once `all` have been added.
    bool only_changes = false;
  };

  // Throws if the recording has no event for the trace.
  DecodedEvents(const Trace& trace, const ItraceOptions& choice, const perfdata::Metadata& metadata,
                bool is_per_cpu);

  std::vector<events::Event> all;
  Slot branches;
  Slot instructions;
  Slot transactions;
  std::vector<Slot> own;  // By the decoder's index.
};

}  // namespace perfhost::hardware_trace
