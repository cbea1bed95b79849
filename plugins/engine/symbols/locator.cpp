#include "symbols/locator.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <zlib.h>

#include <filesystem>
#include <tuple>

namespace perfhost::symbols {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view debug_root = "/usr/lib/debug";

std::optional<ElfFile> open_path(const std::string& path) {
  if (path == vdso_path) return ElfFile::from_memory(kernel::own_vdso());
  return ElfFile::open(path);
}

std::string path_by_build_id(std::string_view root, std::string_view build_id) {
  const auto hex = to_hex(build_id);
  return std::string(root) + "/.build-id/" + hex.substr(0, 2) + "/" + hex.substr(2);
}

bool has_build_id(const std::string& path, std::string_view build_id) {
  const auto file = open_path(path);
  return file && build_ids_match(build_id.substr(0, 20), file->build_id());
}

// Without a build id, any sign that the file is not the recorded one rules it out.
std::string doubt_without_build_id(const RecordedFile& recorded, const Origin& origin) {
  const auto file = kernel::open_regular_file(recorded.path);
  if (!file) return {};
  if (recorded.inode.number != 0 ? !has_inode(file, recorded.inode) : origin.is_another_host()) {
    return "it is not the file that was recorded";
  }
  const auto status = file.status();
  // A file from a machine with a wrong clock can be dated later than it was really changed.
  const auto is_later = [&](const timespec& time) {
    return std::tie(time.tv_sec, time.tv_nsec) > std::tie(origin.time.tv_sec, origin.time.tv_nsec);
  };
  if (origin.time.tv_sec != 0 && is_later(status.st_mtim) && is_later(status.st_ctim)) {
    return "it has changed since the recording";
  }
  return {};
}

// Under --symfs the cache is that of the other root, as in perf.
std::string cache_entry(const Origin& origin, std::string_view build_id) {
  const auto& paths = origin.paths;
  return path_by_build_id(paths.root.empty() ? paths.cache_folder : paths.root + "/.debug",
                          build_id);
}

std::string another_build(std::string_view build_id) {
  return "it is another build than the recorded " + to_hex(build_id);
}

LocatedFiles first_with_build_id(std::vector<std::string> paths, std::string_view build_id) {
  for (const auto& path : paths) {
    if (has_build_id(path, build_id)) return {.runtime_path = path};
  }
  return {.searched = std::move(paths)};
}

LocatedFiles locate_runtime(const RecordedFile& recorded, const Origin& origin) {
  const bool is_vdso = recorded.path == vdso_path;
  if (!is_vdso && !recorded.path.starts_with('/')) return {};
  const auto path = is_vdso ? recorded.path : origin.paths.root + recorded.path;
  if (recorded.build_id.empty()) {
    if (is_vdso && origin.compare_kernel() != Origin::Verdict::same) return {};
    // A copy under --symfs has another inode and date: the user vouches for it.
    auto doubt = origin.paths.root.empty() ? doubt_without_build_id(recorded, origin) : "";
    if (!doubt.empty() || !open_path(path)) return {.problem = doubt, .searched = {path}};
    return {.runtime_path = path};
  }
  const auto cached = cache_entry(origin, recorded.build_id);
  auto files =
      first_with_build_id({path, cached + (is_vdso ? "/vdso" : "/elf"), cached}, recorded.build_id);
  if (!files.runtime_path.empty()) return files;
  files.searched.pop_back();  // The older form of the same entry.
  if (!is_vdso && open_path(path)) files.problem = another_build(recorded.build_id);
  return files;
}

LocatedFiles search_for_kernel_image(const Origin& origin) {
  const auto& root = origin.paths.root;
  const auto debug = root + std::string(debug_root);
  const auto& release = origin.release;
  std::vector<std::string> paths = {root.empty() ? "vmlinux" : root + "/vmlinux",
                                    root + "/boot/vmlinux"};
  if (!release.empty()) {
    paths.insert(
        paths.end(),
        {root + "/boot/vmlinux-" + release, root + "/lib/modules/" + release + "/build/vmlinux",
         debug + "/boot/vmlinux-" + release, debug + "/lib/modules/" + release + "/vmlinux"});
  }
  paths.push_back(cache_entry(origin, origin.kernel_build_id) + "/elf");
  return first_with_build_id(std::move(paths), origin.kernel_build_id);
}

bool has_checksum(const std::string& path, GElf_Word checksum) {
  const auto file = ElfFile::open(path);
  std::size_t size = 0;
  const char* bytes = file ? elf_rawfile(file->get(), &size) : nullptr;
  return bytes != nullptr && crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size) == checksum;
}

std::string locate_debug(const ElfFile& runtime, const fs::path& path, const Origin& origin) {
  const auto build_id = runtime.build_id();
  const auto& root = origin.paths.root;
  const auto debug = root + std::string(debug_root);
  std::vector<std::string> candidates;
  if (!build_id.empty()) {
    candidates = {path_by_build_id(debug, build_id) + ".debug",
                  cache_entry(origin, build_id) + "/debug"};
  }
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(runtime.get(), &checksum)) {
    const auto folder = path.parent_path().string() + "/";
    candidates.insert(candidates.end(), {root + folder + link, root + folder + ".debug/" + link,
                                         debug + folder + link});
  }
  candidates.push_back(debug + path.string() + ".debug");
  candidates.push_back(debug + path.string());
  for (const auto& candidate : candidates) {
    if (fs::path(candidate) == root + path.string()) continue;
    if (build_id.empty() ? has_checksum(candidate, checksum) : has_build_id(candidate, build_id)) {
      return candidate;
    }
  }
  return {};
}

LocatedFiles with_debug_file(LocatedFiles files, const std::string& path, const Origin& origin) {
  if (const auto runtime = files.open_runtime(); runtime && !runtime->has_dwarf()) {
    files.debug_path = locate_debug(*runtime, path, origin);
  }
  return files;
}

}  // namespace

std::string LocatedFiles::why_not_found() const {
  if (!runtime_path.empty()) return {};
  if (searched.empty()) return "no file is known to hold its code";
  return fmt::format("{}; looked for {}", problem.empty() ? "it was not found" : problem,
                     fmt::join(searched, ", "));
}

std::optional<ElfFile> LocatedFiles::open_runtime() const { return open_path(runtime_path); }
std::optional<ElfFile> LocatedFiles::open_debug() const { return open_path(debug_path); }

LocatedFiles locate(const RecordedFile& recorded, const Origin& origin) {
  return with_debug_file(locate_runtime(recorded, origin), recorded.path, origin);
}

LocatedFiles locate_kernel_image(const Origin& origin) {
  const auto& build_id = origin.kernel_build_id;
  auto path = origin.paths.kernel_image;
  if (path.empty()) {
    if (build_id.empty()) return {};
    return with_debug_file(search_for_kernel_image(origin), "/boot/vmlinux", origin);
  }
  const auto refuse = [&](const std::string& reason) {
    throw std::runtime_error(fmt::format("cannot use {} as the kernel: {}", path, reason));
  };
  if (const auto rooted = origin.paths.root + "/" + path;
      !origin.paths.root.empty() && kernel::open_regular_file(rooted)) {
    path = rooted;
  }
  if (!kernel::open_regular_file(path)) refuse("it is not a readable file");
  if (!open_path(path)) refuse("it is not an ELF file (a compressed vmlinuz will not do)");
  if (!build_id.empty() && !has_build_id(path, build_id)) refuse(another_build(build_id));
  return with_debug_file({.runtime_path = path}, fs::absolute(path), origin);
}

bool has_inode(const kernel::FileDescriptor& file, const kernel::Inode& inode) {
  // An overlay filesystem may put a layer number in the high bits.
  if (static_cast<std::uint32_t>(file.status().st_ino ^ inode.number) != 0) return false;
  // A rebuilt file often gets its old number back, but a new generation.
  long generation = 0;
  return inode.generation == 0 || ioctl(file.get(), FS_IOC_GETVERSION, &generation) != 0 ||
         static_cast<std::uint32_t>(generation) == inode.generation;
}

}  // namespace perfhost::symbols
