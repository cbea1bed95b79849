#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/file_descriptor.hpp"
#include "system/machine.hpp"

namespace perfhost::kernel {

struct Mount {
  std::string folder;
  std::string type;
  std::string options;
};

std::vector<Mount> list_mounts(const Machine& machine);

// The hierarchy that perf events follow: version 1's perf_event, or else version 2. Or nothing.
std::string cgroup_root(const Machine& machine);

// How many CPUs' worth of time the cgroups of this process allow it, rounded up.
std::optional<std::size_t> cpu_quota(const Machine& machine);

struct Cgroup {
  std::uint64_t id;
  std::string path;
};

std::vector<Cgroup> list_cgroups(const Machine& machine);

// Throws std::runtime_error with the cause.
FileDescriptor open_cgroup(const Machine& machine, const std::string& name);

}  // namespace perfhost::kernel
