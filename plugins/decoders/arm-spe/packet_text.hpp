#pragma once

#include <perfhost/decoder.hpp>

namespace perfhost::spe {

// A line for each packet, in the form that tools parse from `perf report -D`.
void dump_packets(TraceBytes bytes, const TextOutput& write);

}  // namespace perfhost::spe
