// The labels that perfhost itself gives to the series of a store.
#pragma once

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

}  // namespace perfhost::label_names
