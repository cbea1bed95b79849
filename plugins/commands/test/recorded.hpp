// Reading back a recording of a workload.
#pragma once

#include <functional>
#include <perfhost/analysis.hpp>

#include "trial.hpp"

namespace perfhost::self_test {

// Throws Skip if the workloads have no names.
void require_symbols();

void for_each_sample(Recording& recording, const std::function<void(const Sample&)>& visit);

// Innermost first. A run of other functions is one "...".
Words workload_frames(const Profile& profile, std::uint32_t stack);

}  // namespace perfhost::self_test
