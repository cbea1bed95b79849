#pragma once

#include <string>

namespace perfhost::embedded {

// A jitdump file without its machine code and unwinding tables, which are most of it.
std::string strip_jit_dump(std::string_view dump);

}  // namespace perfhost::embedded
