#pragma once

#include <perfhost/command.hpp>

namespace perfhost {

// Whether the program was started under perf's name, by a script that parses perf's lines.
inline bool runs_as_perf(const Invocation& invocation) {
  if (invocation.command_line.empty()) return false;
  const std::string_view path = invocation.command_line.front();
  const auto name = path.substr(path.rfind('/') + 1);
  return name == "perf" || name.starts_with("perf_");
}

}  // namespace perfhost
