#include "engine/symbols/store/cache_source.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <vector>

#include "abi/records.hpp"
#include "engine/symbols/elf/locator.hpp"
#include "os/output_file.hpp"

namespace perfhost::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_build_id = 20;  // Recordings cut longer ones.

Source open_kernel(const kernel::Machine& machine) {
  if (machine.kernel_text().start == 0) {
    throw std::runtime_error("this user may not see the kernel's addresses");
  }
  return {std::string(kernel::kernel_name), machine.kernel_build_id(), "kallsyms",
          kernel::open_regular_file(machine.kallsyms_path())};
}

Source open_vdso() {
  const auto elf = symbols::ElfFile::from_memory(kernel::own_vdso());
  return {std::string(symbols::vdso_path), elf ? elf->build_id() : "", "vdso"};
}

Source open_elf(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) throw std::runtime_error(std::strerror(errno));
  auto file = kernel::open_regular_file(path);
  const auto elf = symbols::ElfFile::open(file);
  if (!elf) throw std::runtime_error("it is not an ELF file");
  const bool is_debug_file = elf->has_dwarf() && elf->section(".text") == nullptr;
  return {path, elf->build_id(), is_debug_file ? "debug" : "elf", std::move(file)};
}

Source with_checked_id(Source source) {
  if (source.build_id.size() < 2) throw std::runtime_error("it has no build id");
  source.build_id = source.build_id.substr(0, longest_build_id);
  return source;
}

void copy_contents(const kernel::FileDescriptor& from, const kernel::FileDescriptor& to) {
  // Writing past this limit would end the process with a signal.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  std::uint64_t size = 0;
  const auto append = [&](std::string_view bytes) {
    size += bytes.size();
    if (size > limit.rlim_cur) throw std::system_error(EFBIG, std::generic_category());
    to.write(bytes);
  };
  if (!from) return append(kernel::own_vdso());
  std::vector<char> buffer(256 << 10);
  while (const std::size_t count = from.read_at(buffer, size)) append({buffer.data(), count});
}

}  // namespace

Source Source::open(const kernel::Machine& machine, const std::string& path) {
  auto source = path == kernel::kernel_name  ? open_kernel(machine)
                : path == symbols::vdso_path ? open_vdso()
                                             : open_elf(path);
  if (path != kernel::kernel_name && path != symbols::vdso_path) source.path = fs::canonical(path);
  return with_checked_id(std::move(source));
}

Source Source::open_held(const std::string& path, const std::string& held_path) {
  auto source = open_elf(held_path);
  // A memfd's name may be anything, and must not lead out of the cache.
  source.path = fs::path(symbols::path_when_present(path)).lexically_normal();
  return with_checked_id(std::move(source));
}

bool Source::is_public() const {
  if (!path.starts_with('/')) return role == "vdso";
  if ((file.status().st_mode & S_IROTH) == 0) return false;
  for (auto folder = fs::path(path).parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    struct stat status{};
    if (stat(folder.c_str(), &status) != 0 || (status.st_mode & S_IXOTH) == 0) return false;
  }
  return true;
}

bool Source::link_to(const fs::path& target) const {
  // A link would keep a privileged program usable after its upgrade.
  if (!path.starts_with('/') || (file.status().st_mode & (S_ISUID | S_ISGID)) != 0) return false;
  unlink(target.c_str());
  return linkat(AT_FDCWD, kernel::path_of_descriptor(file).c_str(), AT_FDCWD, target.c_str(),
                AT_SYMLINK_FOLLOW) == 0;
}

void Source::copy_to(const fs::path& target) const {
  const mode_t own_mode = path.starts_with('/') ? file.status().st_mode | S_IRUSR : 0644;
  kernel::OutputFile copy(target, {.earlier = kernel::EarlierFile::displaced,
                                   .mode = own_mode & (is_public() ? 0755 : 0700),
                                   .owner = kernel::NewOwner::caller_if_folder_is});
  try {
    copy_contents(file, copy.descriptor());
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write " + target.string());
  }
  copy.publish();
}

}  // namespace perfhost::cache
