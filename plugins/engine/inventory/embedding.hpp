#pragma once

#include "profile/recording.hpp"

namespace perfhost::inventory {

struct Embedded {
  std::size_t files = 0;
  std::size_t addresses = 0;
  std::size_t bytes = 0;
};

// Stores in a recording what its samples need from the binaries of this machine. What it already
// holds is kept where they have less to give. `settings` says where to look.
Embedded embed_symbols(const Host& host, const std::string& path, bool force,
                       profile::ReadSettings settings);

}  // namespace perfhost::inventory
