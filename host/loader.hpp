#pragma once

#include <cstdint>
#include <string>

namespace perfhost::host {

// Loads a plugin for good, and returns the function table of one of its providers.
const void* load_function_table(const std::string& path, std::uint32_t index);

}  // namespace perfhost::host
