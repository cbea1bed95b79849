// Why a reading gave no samples.
#pragma once

#include <optional>

#include "engine/perfdata/reader.hpp"
#include "engine/query/quality/quality.hpp"

namespace perfhost::profile {

// Those that have been read, before any filter.
std::uint64_t stored_samples(const perfdata::Reader& reader);

// It is there for the records of mappings and threads.
bool takes_no_samples(const perfdata::Event& event);

// For a recording that has been read to its end. Nothing if it has a trace that was left undecoded.
std::optional<Flaw> explain_emptiness(Recording& recording);

}  // namespace perfhost::profile
