#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <string>

#include "support/printable.hpp"
#include "support/units.hpp"

namespace perfhost::agent {

// For what is no trouble. Any thread may call it.
inline void tell(std::string_view news) {
  std::fprintf(stderr, "[ perfhost agent: %s ]\n", printable(news).c_str());
}

inline std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace perfhost::agent
