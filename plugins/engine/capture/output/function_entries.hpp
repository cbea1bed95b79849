// Finds where a function of a target's programs and libraries is entered.
#pragma once

#include <perfhost/host.hpp>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/capture/open/target.hpp"

namespace perfhost::capture {

struct FunctionEntries {
  kernel::FileDescriptor file;
  std::set<std::uint64_t> offsets;
};

// `name` is FUNCTION or PATH:FUNCTION. Without a path, it looks in the program of the command that
// is the target, or in all that the target's processes have mapped. Throws Error if there is none.
std::vector<FunctionEntries> find_function_entries(const Host& host, const kernel::Machine& machine,
                                                   std::string_view name, const Target& target,
                                                   std::span<const std::string> command);

}  // namespace perfhost::capture
