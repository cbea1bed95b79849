#pragma once

#include <chrono>
#include <perfhost/options.hpp>
#include <string>

#include "engine/capture/open/target.hpp"

namespace perfhost::frontend {

// -p, -t, -a and -C. `verb` starts the help: "Sample" or "Count".
void declare_target(Options& options, capture::TargetRequest& target, const std::string& verb);
void declare_user(Options& options, capture::TargetRequest& target);  // -u.

void declare_descendants(Options& options, capture::TargetRequest& target);    // --descendants.
void declare_duration(Options& options, std::chrono::milliseconds& duration);  // --duration.

void add_processes(capture::TargetRequest& target, std::string_view list);  // As -p does.
void add_ids(std::vector<int>& ids, std::string_view list);                 // As -t does.

}  // namespace perfhost::frontend
