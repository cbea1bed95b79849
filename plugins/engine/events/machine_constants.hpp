#pragma once

#include <map>

#include "engine/events/event_catalog.hpp"

namespace perfhost::events {

// The facts of the machine that formulas name with '#', by name in lower case.
// `covers_cores` says that every thread of each measured core is measured.
std::map<std::string, double> machine_constants(EventCatalog& catalog, bool covers_cores);

// How many chips or cores a formula with '?' stands for. Only POWER's hypervisor has these.
int placeholder_count(const kernel::Machine& machine, bool of_cores);

}  // namespace perfhost::events
