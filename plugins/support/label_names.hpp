// The labels that perfhost itself gives to the series of a store.
#pragma once

#include <array>
#include <string_view>

namespace perfhost::label_names {

constexpr std::string_view host = "host";
constexpr std::string_view service = "service";
constexpr std::string_view container = "container";
constexpr std::string_view pod = "pod";
constexpr std::string_view process = "process";

// Only where wall time is followed. Their values are those of the sort keys of the same names.
constexpr std::string_view state = "state";
constexpr std::string_view reason = "reason";

// By the numbers in perfhost_wait. Stores hold these words.
constexpr auto states = std::to_array<std::string_view>({"running", "runnable", "blocked"});
constexpr auto reasons = std::to_array<std::string_view>(
    {"other", "lock", "disk", "network", "sleep", "pipe", "child", "page fault", "poll"});

}  // namespace perfhost::label_names
