#include "engine/symbols/guest/guest_files.hpp"

#include <fmt/format.h>

#include "engine/symbols/elf/elf_file.hpp"
#include "support/saved_text.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::symbols {
namespace {

[[noreturn]] void refuse(const std::string& path, std::string_view role, std::string_view reason) {
  throw Error(fmt::format("cannot use {} as {}: {}", path, role, reason));
}

GuestFiles given_files(const SearchPaths& paths) {
  GuestFiles files{.kernel_image = paths.guest_kernel_image,
                   .kernel_symbols = paths.guest_kernel_symbols};
  for (const auto& [path, role] : {std::pair(files.kernel_image, "the guest's kernel"),
                                   {files.kernel_symbols, "the guest's kallsyms"},
                                   {paths.guest_modules, "the guest's list of modules"}}) {
    if (!path.empty() && !kernel::open_regular_file(path))
      refuse(path, role, "it is not a readable file");
  }
  if (!files.kernel_image.empty() && !ElfFile::open(files.kernel_image)) {
    refuse(files.kernel_image, "the guest's kernel",
           "it is not an ELF file (a compressed vmlinuz will not do)");
  }
  files.modules = kernel::parse_modules(kernel::text_of(paths.guest_modules));
  return files;
}

}  // namespace

std::string guest_kernel_name(std::int32_t pid) {
  return fmt::format("{}.kallsyms{}]", guest_kernel_prefix,
                     pid == default_guest ? "" : fmt::format(".{}", pid));
}

std::map<std::int32_t, GuestFiles> find_guests(const SearchPaths& paths) {
  std::map<std::int32_t, GuestFiles> guests;
  if (!(paths.guest_kernel_image + paths.guest_kernel_symbols + paths.guest_modules).empty())
    guests[default_guest] = given_files(paths);
  if (paths.guest_mount.empty()) return guests;
  const std::size_t given = guests.size();
  for (const auto& name : kernel::names_in(paths.guest_mount)) {
    const auto pid = static_cast<std::int32_t>(TextScanner(name).number());
    if (pid <= 0 || std::to_string(pid) != name) continue;
    const auto root = paths.guest_mount + "/" + name;
    guests[pid] = {root, "", root + "/proc/kallsyms",
                   kernel::parse_modules(kernel::text_of(root + "/proc/modules"))};
  }
  if (guests.size() == given) {
    refuse(paths.guest_mount, "the guests' mount",
           "it has no folder that is named by a guest's process id");
  }
  return guests;
}

}  // namespace perfhost::symbols
