#include "system/mounts.hpp"

#include <fcntl.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::kernel {
namespace {

// The kernel writes a blank or a backslash in a path as three octal digits.
std::string unescaped(std::string_view text) {
  TextScanner pieces(text);
  std::string path(pieces.until('\\'));
  while (!pieces.done()) {
    const auto piece = pieces.until('\\');
    path += static_cast<char>(TextScanner(piece.substr(0, 3)).number(8));
    path += piece.substr(std::min<std::size_t>(3, piece.size()));
  }
  return path;
}

bool lists(std::string_view list, const std::string& item) {
  return ("," + std::string(list) + ",").find("," + item + ",") != std::string::npos;
}

// Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. No limit is "max" or -1.
std::optional<std::size_t> quota_in(const std::string& folder, bool is_unified) {
  const auto text = is_unified ? text_of(folder + "/cpu.max")
                               : text_of(folder + "/cpu.cfs_quota_us") + " " +
                                     text_of(folder + "/cpu.cfs_period_us");
  std::istringstream numbers(text);
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(numbers >> quota >> period) || quota <= 0 || period <= 0) return std::nullopt;
  return (quota - 1) / period + 1;
}

}  // namespace

std::vector<Mount> list_mounts(const Machine& machine) {
  std::vector<Mount> mounts;
  const auto text = text_of(machine.proc_root + "/mounts");
  for (TextScanner lines(text); !lines.done();) {
    TextScanner line(lines.line());
    line.word();
    mounts.push_back({unescaped(line.word()), std::string(line.word()), std::string(line.word())});
  }
  return mounts;
}

std::string cgroup_root(const Machine& machine) {
  std::string unified;
  for (const auto& [folder, type, options] : list_mounts(machine)) {
    if (type == "cgroup" && lists(options, "perf_event")) {
      return folder;
    }
    if (type == "cgroup2" && unified.empty()) unified = folder;
  }
  return unified;
}

// Every ancestor limits it too. A container may see only the end of its path, as the mount's root.
std::optional<std::size_t> cpu_quota(const Machine& machine) {
  std::optional<std::size_t> least;
  const auto mounts = list_mounts(machine);
  const auto text = text_of(machine.proc_root + "/self/cgroup");
  for (TextScanner lines(text); !lines.done();) {
    TextScanner line(lines.line());
    line.until(':');
    const auto controllers = line.until(':');
    const bool is_unified = controllers.empty();
    const auto mount = std::ranges::find_if(mounts, [&](const Mount& each) {
      return is_unified ? each.type == "cgroup2"
                        : each.type == "cgroup" && lists(each.options, "cpu");
    });
    if (mount == mounts.end() || (!is_unified && !lists(controllers, "cpu"))) continue;
    for (auto path = std::string(line.rest()) + '/'; path.starts_with('/');) {
      path.resize(path.rfind('/'));
      if (const auto quota = quota_in(mount->folder + path, is_unified))
        least = std::min(*quota, least.value_or(*quota));
    }
  }
  return least;
}

std::vector<Cgroup> list_cgroups(const Machine& machine) {
  const auto root = cgroup_root(machine);
  std::vector<Cgroup> all;
  for (std::vector<std::string> paths(root.empty() ? 0 : 1); !paths.empty();) {
    const auto path = std::move(paths.back());
    paths.pop_back();
    struct stat status{};
    if (stat((root + path).c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) continue;
    all.push_back({status.st_ino, path.empty() ? "/" : path});
    for (const auto& name : names_in(root + path)) paths.push_back(path + "/" += name);
  }
  return all;
}

FileDescriptor open_cgroup(const Machine& machine, const std::string& name) {
  const auto root = cgroup_root(machine);
  if (root.empty()) {
    throw std::runtime_error("neither cgroup v2 nor the perf_event controller of v1 is mounted");
  }
  FileDescriptor folder(open((root + "/" + name).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) throw_errno("cannot open cgroup '" + name + "' in " + root);
  return folder;
}

}  // namespace perfhost::kernel
