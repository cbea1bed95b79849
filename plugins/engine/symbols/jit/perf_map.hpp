#pragma once

#include <string>
#include <string_view>

#include "abi/records.hpp"
#include "support/perf_map.hpp"

namespace perfhost::symbols {

// Whether a mapping of this path is of memory alone, where a JIT puts its code.
bool is_anonymous(std::string_view path);

// The same, or a file in memory that is not known to be a program or a library.
bool may_hold_jit_code(const kernel::MappingRecord& mapping);

// The well-formed lines alone, as they are. A link at the path of a perf map could lead to any
// file.
std::string only_perf_map_lines(std::string_view text);

}  // namespace perfhost::symbols
