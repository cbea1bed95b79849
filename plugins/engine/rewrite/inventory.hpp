#pragma once

#include <perfhost/host.hpp>

#include "engine/perfdata/input.hpp"
#include "engine/perfdata/metadata.hpp"
#include "engine/symbols/origin.hpp"

namespace perfhost::rewrite {

enum class Scope {
  all,
  sampled,    // The files that samples fell in.
  on_stacks,  // Those, and the files of their callers.
};

// Each build of each file of a recording: first those that its header lists, then those that only
// its records name. A file without a build id is listed only as one that was sampled.
std::vector<perfdata::BuildId> list_files(const Host& host, perfdata::Input input, Scope scope,
                                          const symbols::SearchPaths& paths = {});

}  // namespace perfhost::rewrite
