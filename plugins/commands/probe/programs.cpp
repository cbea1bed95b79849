#include "programs.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/symbols/demangle.hpp"
#include "os/folder_entry.hpp"
#include "system/processes.hpp"

namespace perfhost {

std::string path_from_process(int pid, const std::string& path) {
  const auto root = kernel::root_of(kernel::Machine::from_environment(), pid);
  const kernel::FileDescriptor folder(open(root.c_str(), O_PATH | O_CLOEXEC));
  if (!folder) kernel::throw_errno(fmt::format("cannot reach the files of process {}", pid));
  // An ordinary open would take a link to "/lib" for one to our own.
  const open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
  const kernel::FileDescriptor file(
      static_cast<int>(syscall(SYS_openat2, folder.get(), path.c_str(), &how, sizeof(how))));
  if (!file) kernel::throw_errno(fmt::format("cannot open {} of process {}", path, pid));
  const auto name_of = [](const kernel::FileDescriptor& each) {
    return std::filesystem::read_symlink(kernel::path_of_descriptor(each));
  };
  return root / name_of(file).lexically_relative(name_of(folder));
}

Programs::Programs(const Host& host, symbols::SearchPaths paths, bool is_for_this_kernel)
    : origin_{.here = kernel::Machine::from_environment(), .paths = std::move(paths)},
      demangle_([demangler = std::make_shared<symbols::Demangler>(host)](std::string_view name) {
        return demangler->demangle(name);
      }) {
  if (const auto folder = host.setting("buildid.dir")) origin_.paths.cache_folder = folder->value;
  origin_.release = origin_.here.release();
  if (is_for_this_kernel || origin_.paths.kernel_image.empty()) {
    origin_.kernel_build_id = origin_.here.kernel_build_id();
  }
}

probes::Program& Programs::open(const ProbeTarget& target) {
  if (const auto known = programs_.find(target); known != programs_.end()) return known->second;
  auto program = target.path.empty()
                     ? probes::Program::open_kernel(target.module, origin_, demangle_)
                     : probes::Program::open(target.path, origin_, demangle_);
  return programs_.emplace(target, std::move(program)).first->second;
}

}  // namespace perfhost
