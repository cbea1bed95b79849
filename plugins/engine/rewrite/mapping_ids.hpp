#pragma once

#include <set>

#include "engine/rewrite/build_ids.hpp"

namespace perfhost::rewrite {

using Paths = std::set<std::string, std::less<>>;

// The files that a recording's samples and their stacks are in. It reads all of the recording.
Paths find_needed_files(const Host& host, perfdata::Input input, const symbols::SearchPaths& paths);

// Puts a build id into each mapping of code that has one. With `needed`, it also drops the mappings
// of other files, unless the recording has addresses that may lie in them.
std::unique_ptr<Stage> make_mapping_identifier(const Context& context, BuildIdRequest request,
                                               std::optional<Paths> needed);

}  // namespace perfhost::rewrite
