#include "symbols/jit_file.hpp"

#include <fmt/core.h>

#include "kernel/processes.hpp"
#include "kernel/sudo.hpp"
#include "kernel/sysfs.hpp"

namespace perfhost::symbols {

JitFile JitFile::locate(const RecordedFile& recorded, const Origin& origin) {
  auto path = locate_jit_file(recorded, origin);
  const bool is_vouched_for = !origin.paths.root.empty() || path.starts_with("/proc/self/fd/");
  return is_vouched_for ? JitFile{path} : at(std::move(path), recorded, origin.here);
}

JitFile JitFile::at(std::string path, const RecordedFile& recorded,
                    const kernel::Machine& machine) {
  JitFile file{std::move(path)};
  struct stat entry{};
  struct stat target{};
  if (geteuid() != 0 || lstat(file.path.c_str(), &entry) != 0 ||
      stat(file.path.c_str(), &target) != 0) {
    return file;
  }
  if (recorded.inode.number == target.st_ino) return file;  // The process mapped this very file.
  for (const uid_t owner : {entry.st_uid, target.st_uid}) {
    if (kernel::is_trusted_owner(owner)) continue;
    const auto process = kernel::task_status(machine, recorded.pid);
    if (process && process->user == owner) continue;
    file.refusal = fmt::format(
        "it belongs to user {}, who is not known to have run the process. To trust it, chown it",
        owner);
  }
  return file;
}

std::string JitFile::read() const { return refusal.empty() ? kernel::text_of(path) : ""; }

}  // namespace perfhost::symbols
