// What can be probed, as perf lays it out.
#pragma once

#include "engine/probes/name_filter.hpp"
#include "engine/probes/variables.hpp"

namespace perfhost::probes {

std::string list_functions(const Program& program, const NameFilter& filter, bool demangles);
std::string list_markers(const Program& program, const NameFilter& filter);
// The source, with a number before each line that can be probed.
std::string list_lines(Program& program, const LineRange& range, const Search& search);

struct VariableChoice {
  Reach reach = Reach::locals;
  NameFilter filter;
  bool with_ranges = false;  // Then those that cannot be read at the point are listed too.
};

std::string list_variables(Program& program, const Point& point, Search search,
                           const VariableChoice& choice);

}  // namespace perfhost::probes
