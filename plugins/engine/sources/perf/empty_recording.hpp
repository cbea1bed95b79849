#pragma once

#include "engine/model/sample_source.hpp"
#include "engine/perfdata/reader.hpp"

namespace perfhost::sources {

// Why a sound file, read to its end, has no samples.
model::Remedy explain_emptiness(const perfdata::Reader& reader);

}  // namespace perfhost::sources
