#pragma once

#include "settings.hpp"

namespace perfhost::pt {

// A line for each packet, in the layout of `perf report -D`.
void dump_packets(const Settings& settings, TraceBytes bytes, const TextOutput& write);

}  // namespace perfhost::pt
