#pragma once

#include <perfhost/options.hpp>
#include <string>

#include "engine/capture/open/target.hpp"

namespace perfhost::frontend {

// -p, -t, -a and -C. `verb` starts the help: "Sample" or "Count".
void declare_target(Options& options, capture::TargetRequest& target, const std::string& verb);
void declare_user(Options& options, capture::TargetRequest& target);  // -u.

void add_ids(std::vector<int>& ids, std::string_view list);  // As -p and -t do.

}  // namespace perfhost::frontend
