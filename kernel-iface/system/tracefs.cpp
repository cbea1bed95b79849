#include "system/tracefs.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <stdexcept>

#include "system/mounts.hpp"
#include "system/own_tracefs.hpp"
#include "system/sysfs.hpp"

namespace perfhost::kernel {
namespace {

std::vector<std::string> places_to_look(const Machine& machine) {
  if (const char* root = std::getenv("TRACEFS_PATH")) return {root};
  std::vector<std::string> places = {machine.sys_root + "/kernel/tracing"};
  for (const auto& mount : list_mounts(machine)) {
    if (mount.type == "tracefs") places.push_back(mount.folder);
    if (mount.type == "debugfs") places.push_back(mount.folder + "/tracing");
  }
  return places;
}

std::string no_permission(const std::string& root) {
  return "only root may read " + root +
         ": use sudo, or 'sudo mount -o remount,gid=GROUP,mode=750 " + root + "'";
}

std::vector<std::string> names_matching(const std::string& folder, const std::string& pattern) {
  if (!is_glob(pattern)) return {pattern};
  auto names = names_in(folder);
  std::erase_if(names, [&](const auto& name) { return !matches_glob(pattern, name); });
  return names;
}

}  // namespace

Tracefs::Tracefs(const Machine& machine) {
  for (const auto& place : places_to_look(machine)) {
    if (access((place + "/events").c_str(), R_OK | X_OK) == 0) {
      root_ = place;
      problem_.clear();
      return;
    }
    if (errno == EACCES && problem_.empty()) problem_ = no_permission(place);
  }
  root_ = root_of_own_tracefs();
  if (!root_.empty()) {
    problem_.clear();
  } else if (problem_.empty()) {
    problem_ = "tracefs is not mounted: 'sudo mount -t tracefs nodev /sys/kernel/tracing'";
  }
}

std::vector<Tracepoint> Tracefs::find(const std::string& system, const std::string& name) const {
  std::vector<Tracepoint> found;
  if (root_.empty()) return found;
  for (const auto& each_system : names_matching(root_ + "/events", system)) {
    for (const auto& each_name : names_matching(root_ + "/events/" + each_system, name)) {
      Tracepoint tracepoint{each_system, each_name};
      if (access((folder_of(tracepoint) + "/id").c_str(), F_OK) == 0) {
        found.push_back(std::move(tracepoint));
      }
    }
  }
  return found;
}

std::uint64_t Tracefs::id_of(const Tracepoint& tracepoint) const {
  const auto id = number_in(folder_of(tracepoint) + "/id");
  if (!id) throw std::runtime_error(no_permission(root_));
  return static_cast<std::uint64_t>(*id);
}

std::string Tracefs::format_of(const Tracepoint& tracepoint) const {
  return text_of(folder_of(tracepoint) + "/format");
}

std::string Tracefs::folder_of(const Tracepoint& tracepoint) const {
  return root_ + "/events/" + tracepoint.system + "/" + tracepoint.name;
}

}  // namespace perfhost::kernel
