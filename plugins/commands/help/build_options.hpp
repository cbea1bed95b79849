#pragma once

#include <perfhost/host.hpp>

namespace perfhost {

// Something that a build of perf may have, and whether this installation has it.
struct BuildOption {
  std::string_view name;
  std::string macro;
  bool is_on = false;

  // As perf prints it. Tools such as hotspot choose their flags from these lines.
  std::string line() const;
};

std::vector<BuildOption> build_options(const Host& host);

// By its name or its macro, in any case. Throws Error.
const BuildOption& find_build_option(const std::vector<BuildOption>& options,
                                     const std::string& word);

}  // namespace perfhost
