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
    bool is_branch = false;    // Its address is an operation's target, and not that of its data.
    std::uint64_t period = 1;  // One of so many operations is a sample.
  };

  // Throws if the recording has no event for the trace.
  DecodedEvents(const Trace& trace, const ItraceOptions& choice, const perfdata::Metadata& metadata,
                bool is_per_cpu);

  std::vector<events::Event> all;
  Slot branches;
  Slot instructions;
  Slot transactions;
  std::vector<Slot> own;  // By the decoder's index.

 private:
  Slot add(perf_event_attr attributes, std::uint64_t config, const std::string& name = {});
  void add_flow(const Decoder& decoder, const ItraceOptions& choice, perf_event_attr attributes);
  void add_operations(const Decoder& decoder, const ItraceOptions& choice,
                      perf_event_attr attributes);

  std::uint64_t first_id_ = 0;
  std::size_t first_event_;
};

}  // namespace perfhost::hardware_trace
