// What a line shows of a tracepoint's payload.
#pragma once

#include "engine/tracepoints/tracepoints.hpp"
#include "kernel_enums.hpp"

namespace perfhost::trace {

enum class EventForm : std::uint8_t {
  named,    // The kernel's own text, with names for the enums that it leaves as numbers.
  kernels,  // That text as it is.
  fields    // Such as `pid: 12, mode: HRTIMER_MODE_REL`, as perf has it.
};

// `enums` is null for a recording of another kernel, whose values may mean other things.
std::string event_text(tracepoints::Tracepoints& tracepoints,
                       const tracepoints::Tracepoint& tracepoint, std::string_view payload,
                       EventForm form, KernelEnums* enums);

}  // namespace perfhost::trace
