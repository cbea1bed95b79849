#pragma once

#include <perfhost/host.hpp>

namespace perfhost::frontend {

// The format that claims the longest ending of the path. Throws UsageError if none claims any.
std::string format_for(const Host& host, const std::string& path);

}  // namespace perfhost::frontend
