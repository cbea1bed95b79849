#pragma once

#include <perfhost/table_builder.hpp>

#include "lines.hpp"

namespace perfhost::c2c {

// Adds the call chains of one line's rows to a table. Their shares are of those rows' samples.
// `style` is as for `report -g`.
void add_chains(TableBuilder& table, std::span<const Group> rows, Recording& recording,
                std::uint32_t event, const std::string& style);

}  // namespace perfhost::c2c
