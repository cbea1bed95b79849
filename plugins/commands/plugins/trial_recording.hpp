#pragma once

#include <string>

namespace perfhost::plugins {

// A few samples with stacks: in this program, in libc, in the kernel and in no file at all.
// It takes no permission to profile.
void write_trial_recording(const std::string& path);

}  // namespace perfhost::plugins
