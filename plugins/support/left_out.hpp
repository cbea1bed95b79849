// A private interface: the host asks it about a command or an option that it does not know.
#pragma once

#include <cstdint>

namespace perfhost {

constexpr auto left_out_interface = "left-out/1";
constexpr auto left_out_provider = "perf";

struct LeftOut {
  std::uint32_t size;
  // What to use instead, or null if perf does not have it either. `command` is empty for the
  // program itself, and `word` is a command, an action, "--name" or "-n".
  const char* (*instead_of)(const char* command, const char* word);
};

}  // namespace perfhost
