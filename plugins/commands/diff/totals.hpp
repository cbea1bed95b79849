#pragma once

#include <perfhost/table_builder.hpp>

#include "comparison.hpp"

namespace perfhost::diff {

// Adds each recording's total, and its change from the baseline, to the caption and the facts.
void add_totals(const Comparison& comparison, TableBuilder& table);

}  // namespace perfhost::diff
