#pragma once

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cstdio>
#include <ctime>
#include <string>

#include "support/printable.hpp"
#include "support/units.hpp"

namespace perfhost::agent {

// For what is no trouble. Any thread may call it.
inline void tell(std::string_view news) {
  std::fprintf(stderr, "[ perfhost agent: %s ]\n", printable(news).c_str());
}

inline std::string date_text(std::uint64_t date) {
  const auto seconds = static_cast<std::time_t>(date / nanoseconds_a_second);
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", parts);
}

inline std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace perfhost::agent
