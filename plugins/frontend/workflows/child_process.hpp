#pragma once

#include <functional>
#include <string>

#include "frontend/workflows/scratch_folder.hpp"

namespace perfhost::frontend {

// Gives the status as a shell would. An error is printed, and is a status too.
int run_in_child(const std::function<int()>& work);

struct Outcome {
  int verdict = 0;  // Below 128.
  std::string reason;
};

// Work that crashes, exits or hangs gets the verdict 1, and harms nothing else.
Outcome try_in_child(const Scratch& scratch, unsigned most_seconds,
                     const std::function<Outcome()>& work);

}  // namespace perfhost::frontend
