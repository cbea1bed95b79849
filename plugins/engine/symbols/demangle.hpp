#pragma once

#include <string>
#include <string_view>

namespace perfhost::symbols {

// Without parameter types, as perf shows names. A name that is not mangled comes back as it is.
std::string demangle(std::string_view name);

}  // namespace perfhost::symbols
