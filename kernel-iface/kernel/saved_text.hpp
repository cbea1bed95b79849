// Copies of procfs files, which an editor or a terminal may have changed on the way.
#pragma once

#include "kernel/machine.hpp"

namespace perfhost::kernel {

// Without a byte-order mark or a carriage return.
inline std::string_view plain_line(std::string_view line) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

// From text in the format of /proc/modules, sorted by address.
std::vector<Module> parse_modules(std::string_view text);

}  // namespace perfhost::kernel
