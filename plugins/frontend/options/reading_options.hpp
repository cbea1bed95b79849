// Options on samples and names that several commands share, whether they read a file or the kernel.
#pragma once

#include <perfhost/options.hpp>

#include "engine/model/read_settings.hpp"

namespace perfhost::frontend {

// --switch-on, --switch-off and --show-on-off-events.
void declare_switches(Options& options, model::SwitchEvents& switches);

void declare_stitching(Options& options, model::ReadSettings& settings);

// --addr2line, --ignore-vmlinux and --demangle-kernel.
void declare_naming(Options& options, symbols::SearchPaths& paths);

}  // namespace perfhost::frontend
