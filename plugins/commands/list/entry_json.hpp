#pragma once

#include <span>

#include "entries.hpp"

namespace perfhost::listing {

// perf's -j: an array of objects, with the keys of pmu-events JSON.
std::string entries_as_json(events::EventCatalog& catalog, std::span<const Entry> entries);

}  // namespace perfhost::listing
