#pragma once

#include <string>

namespace perfhost::embedded {

struct StrippedDump {
  std::string bytes;  // Empty if it is no jitdump file.
  std::size_t header_size = 0;
  std::size_t consumed = 0;  // Of the input. What follows belongs to code that is not whole yet.
};

// A jitdump file without its machine code and unwinding tables, which are most of it.
StrippedDump strip_jit_dump(std::string_view dump);

}  // namespace perfhost::embedded
