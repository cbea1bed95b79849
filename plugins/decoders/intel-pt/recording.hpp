#pragma once

#include <perfhost/decoder.hpp>

namespace perfhost::pt {

// Turns on branches and times unless the user chose otherwise. Throws if the CPU lacks a choice.
void complete_config(const TraceSetup& setup, perf_event_attr& attributes);

std::vector<std::uint64_t> make_info(const TraceSetup& setup, const perf_event_attr& attributes);

}  // namespace perfhost::pt
