// The labels that samples get on their way to a store.
#pragma once

#include <perfhost/stored_profile.hpp>

namespace perfhost::windows {

// The service, container and pod that the path of a cgroup names, as systemd, Docker, containerd,
// CRI-O, Podman and LXC lay them out. It may name none.
Labels labels_of_cgroup(std::string_view path);

// The path that tells most, of those in the text of /proc/PID/cgroup. Empty if none tells anything.
std::string_view telling_cgroup(std::string_view list);

// Takes "NAME=VALUE" as a user typed it. Throws UsageError.
void add_label(Labels& labels, std::string_view text);

}  // namespace perfhost::windows
