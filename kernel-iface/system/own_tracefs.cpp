#include "system/own_tracefs.hpp"

#include <linux/magic.h>
#include <sys/mount.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "system/sysfs.hpp"

namespace perfhost::kernel {

FileDescriptor mount_own_tracefs() {
  const FileDescriptor context(fsopen("tracefs", FSOPEN_CLOEXEC));
  if (!context || fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) != 0) return {};
  return FileDescriptor(fsmount(context.get(), FSMOUNT_CLOEXEC, 0));
}

std::string root_of_own_tracefs() {
  for (const auto& descriptor : names_in("/proc/self/fd")) {
    auto root = "/proc/self/fd/" + descriptor;
    struct statfs system{};
    if (statfs((root + "/events").c_str(), &system) == 0 && system.f_type == TRACEFS_MAGIC)
      return root;
  }
  return {};
}

}  // namespace perfhost::kernel
