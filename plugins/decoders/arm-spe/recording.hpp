#pragma once

#include <perfhost/decoder.hpp>

namespace perfhost::spe {

void complete_attributes(const TraceSetup& setup, perf_event_attr& attributes);
std::vector<std::uint64_t> make_info(const TraceSetup& setup, const perf_event_attr& attributes);

}  // namespace perfhost::spe
