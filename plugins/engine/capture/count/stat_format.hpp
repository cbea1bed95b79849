// The numbers in the records of `stat record`.
#pragma once

#include <array>

#include "engine/capture/count/measurement.hpp"

namespace perfhost::counts {

enum StatSetting : std::uint64_t { aggregation_setting, interval_setting, scale_setting };

// By their number in the file. The seventh stands for none.
constexpr std::array stored_aggregations = {
    Aggregation::cpu,  Aggregation::whole,  Aggregation::socket, Aggregation::die,
    Aggregation::core, Aggregation::thread, Aggregation::whole,  Aggregation::node};

constexpr std::size_t stored_thread_name_size = 16;
constexpr std::uint64_t last_round = 1;

}  // namespace perfhost::counts
