#pragma once

#include <perfhost/host.hpp>

namespace perfhost::profiling {

enum class Measure : std::uint8_t { events, wall_time, heap };

// Prints the ten functions of the most self cost, for each event.
void print_hottest(const Host& host, const std::string& path, Measure measure);

}  // namespace perfhost::profiling
