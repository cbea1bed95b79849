#pragma once

#include <perfhost/table.hpp>
#include <string>

namespace perfhost::text {

// Appends the call chains of one row, drawn as perf draws them.
void draw_chains(const Table& chains, RowRange frames, std::uint32_t layout, std::string& out);

}  // namespace perfhost::text
