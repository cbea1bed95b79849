#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "support/text_scanner.hpp"

namespace perfhost {

inline std::string perf_map_path(std::int32_t pid) {
  return "/tmp/perf-" + std::to_string(pid) + ".map";
}

// The lines "START SIZE NAME" in which a JIT names its code. Others are passed over.
inline void for_each_perf_map_line(
    std::string_view text,
    const std::function<void(std::uint64_t, std::uint32_t, std::string_view)>& visit) {
  for (TextScanner lines(text); !lines.done();) {
    TextScanner line(lines.line());
    const std::uint64_t start = line.number(16);
    const std::uint64_t size = line.number(16);
    const auto rest = line.rest();
    const auto name = rest.substr(0, rest.find_last_not_of(" \t\r") + 1);
    if (size != 0 && size <= UINT32_MAX && !name.empty())
      visit(start, static_cast<std::uint32_t>(size), name);
  }
}

}  // namespace perfhost
