// --weigh-by: a field of a tracepoint or a probe takes the place of each sample's period.
#pragma once

#include "engine/query/recording.hpp"

namespace perfhost::query {

// Throws UsageError unless some event has such a field, and it is an integer.
void check_weight_field(Recording& recording, std::string_view name);

// The batch needs its details. An event without the field keeps its periods.
void weigh_by_field(Recording& recording, std::string_view name, model::Batch& batch);

}  // namespace perfhost::query
