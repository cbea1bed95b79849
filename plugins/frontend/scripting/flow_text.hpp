// PERFHOST_FLOW_* bits as perf prints them.
#pragma once

#include <cstdint>
#include <string>

namespace perfhost::script {

std::string flow_letters(std::uint32_t flow);   // Such as "bc".
std::string describe_flow(std::uint32_t flow);  // Such as "call", padded.

}  // namespace perfhost::script
