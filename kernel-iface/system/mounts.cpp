#include "system/mounts.hpp"

#include <fcntl.h>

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
    if (type == "cgroup" && ("," + options + ",").find(",perf_event,") != std::string::npos) {
      return folder;
    }
    if (type == "cgroup2" && unified.empty()) unified = folder;
  }
  return unified;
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
