#pragma once

#include <perfhost/plugin.hpp>

namespace perfhost::probes {

// The failures that scripts tell apart.
struct Refusal : Error {
  enum class Cause : std::uint8_t { no_place, no_variable, no_debug_info, name_taken, no_probe };

  Refusal(Cause why, std::string of_what, const std::string& message)
      : Error(message), cause(why), subject(std::move(of_what)) {}

  Cause cause;
  // The place, variable, event or filter, or the program that lacks DWARF. The kernel's is empty.
  std::string subject;
};

}  // namespace perfhost::probes
