// Each returns if all is well.
#pragma once

#include <span>

#include "trial.hpp"

namespace perfhost::self_test {

// event_checks.cpp
void check_event_parsing(Trial& trial);
void check_groups(Trial& trial);
void check_counting(Trial& trial);
void check_counting_a_command(Trial& trial);
void check_tracepoint_counting(Trial& trial);
void check_event_times(Trial& trial);
void check_data_breakpoints(Trial& trial);
void check_code_breakpoints(Trial& trial);

// hardware_checks.cpp
void check_hardware_counting(Trial& trial);
void check_multiplexing(Trial& trial);
void check_hardware_sampling(Trial& trial);
void check_precision(Trial& trial);
void check_hardware_stacks(Trial& trial);

// ring_checks.cpp
void check_sample_parsing(Trial& trial);
void check_parsing_without_trailers(Trial& trial);
void check_backward_ring(Trial& trial);

// recording_checks.cpp
void check_filtering(Trial& trial);
void check_sorting(Trial& trial);
void check_cumulating(Trial& trial);
void check_topology(Trial& trial);
void check_unwinding(Trial& trial);
void check_object_code(Trial& trial);

// symbol_checks.cpp
void check_symbols(Trial& trial);
// Compares the bytes at an offset of the plugin's file with those that --objdump shows there.
void compare_with_objdump(const Trial& trial, std::uint64_t offset,
                          std::span<const unsigned char, 16> bytes);

}  // namespace perfhost::self_test
