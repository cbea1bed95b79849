#pragma once

#include <perfhost/host.hpp>

namespace perfhost::profiling {

// Prints the ten functions of the most self cost, for each event.
void print_hottest(const Host& host, const std::string& path, bool is_of_heap);

}  // namespace perfhost::profiling
