// The kernel's generic cache events: CACHE[-OPERATION][-RESULT], as in L1-dcache-load-misses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perfhost::events {

// Throws Mistake for an operation that the cache does not have.
std::optional<std::uint64_t> find_cache_event(std::string_view name);

// Empty if the config is none.
std::string cache_event_name(std::uint64_t config);
std::vector<std::uint64_t> cache_event_configs();

}  // namespace perfhost::events
