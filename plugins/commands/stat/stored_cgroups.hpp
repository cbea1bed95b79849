// perf's format has no place for the cgroup that an event counted, so its name carries it.
#pragma once

#include "engine/capture/count/measurement.hpp"

namespace perfhost::counting {

inline constexpr std::string_view cgroup_mark = " in cgroup ";

inline counts::Setup with_cgroups_in_names(counts::Setup setup) {
  for (auto& event : setup.events) {
    auto& request = event.request;
    if (!request.cgroup.empty()) request.name.append(cgroup_mark).append(request.cgroup);
  }
  return setup;
}

// Returns whether there were any.
inline bool take_cgroups_from_names(counts::Setup& setup) {
  bool has_any = false;
  for (auto& event : setup.events) {
    auto& request = event.request;
    const auto mark = request.name.find(cgroup_mark);
    if (mark == std::string::npos) continue;
    request.cgroup = request.name.substr(mark + cgroup_mark.size());
    request.name.resize(mark);
    has_any = true;
  }
  return has_any;
}

}  // namespace perfhost::counting
