#include "engine/symbols/jit/jit_file.hpp"

#include <fmt/format.h>

#include <utility>

#include "os/sudo.hpp"
#include "system/processes.hpp"
#include "system/sysfs.hpp"

namespace perfhost::symbols {

namespace {

std::string objection_to_date(kernel::Date modified, std::int32_t pid, const Lifetime& lifetime,
                              const kernel::Machine& machine) {
  if (modified + kernel::file_time_lag < lifetime.start) return std::string(older_than_process);
  const auto running = kernel::start_of_process(machine, pid);
  if (running && *running <= lifetime.end_of_recording)
    return modified + kernel::file_time_lag < *running ? std::string(older_than_process) : "";
  if (modified <= lifetime.end_of_recording) return {};
  const bool is_a_later_ones = running && modified + kernel::file_time_lag >= *running;
  return is_a_later_ones || !lifetime.may_outlive_recording
             ? "it was written after the process had ended"
             : "";
}

}  // namespace

JitFile JitFile::locate(const RecordedFile& recorded, const Lifetime& lifetime,
                        const Origin& origin) {
  auto path = locate_jit_file(recorded, origin);
  const bool is_vouched_for = !origin.paths.root.empty();
  auto file = is_vouched_for ? JitFile{path} : at(std::move(path), recorded, origin.here);
  struct stat status{};
  if (!file.refusal.empty() || stat(file.path.c_str(), &status) != 0) return file;
  if (std::cmp_greater(status.st_size, largest_jit_file)) {
    file.refusal = too_large_for_jit_file;
  } else if (!is_vouched_for) {
    file.refusal = objection_to_date(file.modified(), recorded.pid, lifetime, origin.here);
  }
  return file;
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

kernel::Date JitFile::modified() const {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? kernel::date_of(status.st_mtim) : 0;
}

}  // namespace perfhost::symbols
