#pragma once

#include "engine/query/recording.hpp"
#include "sample_style.hpp"

namespace perfhost::script {

void warn_of_absent_fields(query::Recording& recording, const SampleStyle& style);

// Throws unless an event has its last branches, of every kind.
void require_all_branches(const query::Recording& recording);

// Reads the recording, and tells of each sample that sorting could not bring into time order.
void check_order(query::Recording& recording);

}  // namespace perfhost::script
