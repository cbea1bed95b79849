#pragma once

#include <string>
#include <string_view>

namespace perfhost::script {

// The state of the CPU that starts a tracepoint's payload, in the five letters that ftrace has for
// it: interrupts off, a switch due, the kind of interrupt, and the depths to which preemption and
// migration are off. Blanks for any other sample.
std::string describe_cpu_state(std::string_view payload);

}  // namespace perfhost::script
