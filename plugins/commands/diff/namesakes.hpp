#pragma once

#include "comparison.hpp"

namespace perfhost::diff {

// Notes the file of a function, and takes off what a report has added to tell it from namesakes.
void set_source(KeyCell& cell, std::string_view path);

// Rows may differ in the source file of their function alone. They become one unless a recording
// has several of them, since a folder may change between builds. The others are named for their
// files.
void settle_namesakes(Comparison& comparison);

}  // namespace perfhost::diff
