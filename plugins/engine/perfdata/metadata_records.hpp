#pragma once

#include "engine/perfdata/event_index.hpp"
#include "engine/perfdata/metadata.hpp"

namespace perfhost::perfdata {

// Takes a record that says what a file's header would, as a pipe's do. It passes over any other. A
// new event is left for the caller to index.
void add_to_metadata(kernel::Record record, Metadata& metadata, EventIndex& events);

}  // namespace perfhost::perfdata
