#pragma once

#include <perfhost/options.hpp>

#include "engine/capture/sample/sampling_plan.hpp"

namespace perfhost::frontend {

// The options that add to what each sample, and the recording, holds.
void declare_content(Options& options, capture::Content& content);

}  // namespace perfhost::frontend
