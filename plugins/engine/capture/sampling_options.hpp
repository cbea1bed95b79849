// Options that the commands that sample share.
#pragma once

#include "capture/sampling_plan.hpp"

namespace perfhost::capture {

void declare_rate(Options& options, SamplingRequest& sampling);  // -F, -c and -m.
void declare_user(Options& options, TargetRequest& target);      // -u.

}  // namespace perfhost::capture
