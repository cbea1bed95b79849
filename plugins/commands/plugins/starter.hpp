#pragma once

#include <string>

namespace perfhost::plugins {

// Writes the folder `name`, with a CMake project that builds NAME.so.
void write_starter(const std::string& kind, const std::string& name);

}  // namespace perfhost::plugins
