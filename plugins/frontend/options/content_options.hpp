#pragma once

#include <perfhost/options.hpp>

#include "engine/capture/sample/sampling_plan.hpp"

namespace perfhost::frontend {

// The options that add to what each sample, and the recording, holds.
void declare_content(Options& options, capture::Content& content);
void declare_branches(Options& options, capture::Content& content);  // Of those, -b and -j.

}  // namespace perfhost::frontend
