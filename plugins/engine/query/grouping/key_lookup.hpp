#pragma once

#include "engine/query/grouping/sort_key.hpp"

namespace perfhost::grouping {

// The key of that name, or the members of a family that it stands for in the recording.
// `profile` may be null. `others` are the names that the caller knows, to suggest.
std::vector<KeyProvider> find_keys(const Host& host, const perfhost_profile* profile,
                                   const std::string& typed, std::vector<std::string> others);

}  // namespace perfhost::grouping
