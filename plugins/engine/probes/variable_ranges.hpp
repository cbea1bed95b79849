#pragma once

#include "engine/probes/places.hpp"

namespace perfhost::probes {

// Where in the place's function the variable has a location, such as "@<scale+[0-9,14-20]>".
// Empty if it has none anywhere.
std::string variable_ranges(const Program& program, const Place& place, const Entry& variable);

}  // namespace perfhost::probes
