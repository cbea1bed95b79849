#pragma once

#include <string>

#include "symbols/held_files.hpp"

namespace perfhost::capture {

// Holds the files that freshly drained records map. With `adds_build_ids`, a record that came
// without its file's build id gets it: one path may be another file in each container.
void hold_mapped_files(symbols::HeldFiles& held, std::string& records, bool adds_build_ids);

}  // namespace perfhost::capture
