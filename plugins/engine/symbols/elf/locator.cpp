#include "engine/symbols/elf/locator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include <filesystem>

#include "engine/symbols/elf/checksum.hpp"
#include "engine/symbols/elf/debug_locator.hpp"
#include "engine/symbols/elf/inner_image.hpp"
#include "engine/symbols/jit/perf_map.hpp"
#include "engine/symbols/store/held_files.hpp"
#include "engine/symbols/symbol_sources.hpp"
#include "system/compat_vdso.hpp"
#include "system/processes.hpp"

namespace perfhost::symbols {
namespace {

namespace fs = std::filesystem;

std::optional<ElfFile> open_path(const std::string& path, std::uint64_t offset = 0) {
  if (path == vdso_path) return ElfFile::from_memory(kernel::own_vdso());
  if (path == compat_vdso_path) return ElfFile::from_memory(kernel::compat_vdso());
  return ElfFile::open(path, offset);
}

// Empty unless the recorded process may still be running here.
std::string process_root(const RecordedFile& recorded, const Origin& origin) {
  if (recorded.pid <= 0 || !origin.paths.root.empty() || origin.is_another_host()) return {};
  return kernel::root_of(origin.here, recorded.pid);
}

std::string held_path(const RecordedFile& recorded, const Origin& origin) {
  return origin.paths.held != nullptr ? origin.paths.held->path_of(recorded) : "";
}

// Without a build id, any sign that the file is not the recorded one rules it out.
std::string doubt_without_build_id(const std::string& path, const RecordedFile& recorded,
                                   const Origin& origin) {
  const auto file = kernel::open_regular_file(path);
  if (!file) return {};
  if (const std::uint32_t checksum = recorded.inode.checksum()) {
    const auto elf = ElfFile::open(file, recorded.image_offset);
    return elf && checksum_of(*elf) == checksum ? "" : "it is not the file that was recorded";
  }
  // A copy under --symfs has another inode and date: the user vouches for it.
  if (!origin.paths.root.empty()) return {};
  if (recorded.inode.number != 0 ? !has_inode(file, recorded.inode) : origin.is_another_host()) {
    return "it is not the file that was recorded";
  }
  const kernel::Date limit = recorded.mapped_by        ? recorded.mapped_by()
                             : origin.time.tv_sec != 0 ? kernel::date_of(origin.time)
                                                       : INT64_MAX;
  // `cp -p` sets the time of modification back, but nothing can set that of change. A build-id
  // cache moves it too, by making a link.
  const auto status = file.status();
  if (kernel::date_of(status.st_ctim) <= limit) return {};
  const auto elf = ElfFile::open(file);
  const bool may_be_linked =
      is_packaged(recorded.path) || (status.st_nlink > 1 && elf && !elf->build_id().empty());
  return may_be_linked && kernel::date_of(status.st_mtim) <= limit
             ? ""
             : "it has changed since the recording";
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

LocatedFiles locate_without_build_id(const std::string& path, const std::string& inner_path,
                                     const RecordedFile& recorded, const Origin& origin) {
  auto doubt = doubt_without_build_id(path, recorded, origin);
  const std::uint64_t offset = recorded.image_offset;
  if (doubt.empty() && open_path(path, offset))
    return {.runtime_path = path, .image_offset = offset};
  for (const auto& other : {held_path(recorded, origin), inner_path}) {
    if (recorded.inode != kernel::Inode() && open_path(other, offset) &&
        doubt_without_build_id(other, recorded, origin).empty()) {
      return {.runtime_path = other, .image_offset = offset};
    }
  }
  return {.problem = std::move(doubt), .searched = {path}};
}

LocatedFiles locate_runtime(const RecordedFile& recorded, const Origin& origin) {
  const bool is_vdso = recorded.path == vdso_path || recorded.path == compat_vdso_path;
  if (!is_vdso && !recorded.path.starts_with('/')) return {};
  const std::string own_path(path_when_present(recorded.path));
  const auto path = is_vdso ? own_path : origin.paths.root + own_path;
  const auto root = is_vdso ? "" : process_root(recorded, origin);
  const auto inner_path = root.empty() ? "" : root + own_path;
  const auto& build_id = recorded.build_id;
  if (build_id.empty()) {
    if (is_vdso && origin.compare_kernel() != Origin::Verdict::same) return {};
    return locate_without_build_id(path, inner_path, recorded, origin);
  }
  const auto entry = cache_entry(origin, build_id);
  const auto cached = entry + (is_vdso ? "/vdso" : "/elf");
  // The entry itself is the file in an old cache.
  auto files =
      first_with_build_id({path, held_path(recorded, origin), cached, entry, inner_path}, build_id);
  if (files.runtime_path.empty() && origin.sources && !is_vdso) {
    files = first_with_build_id(
        {origin.sources->find_file({kind_of_file(own_path), recorded.pid, own_path, build_id},
                                   PERFHOST_BUILD_PROGRAM)},
        build_id);
  }
  if (!files.runtime_path.empty()) return files;
  return {.problem = !is_vdso && open_path(path) ? another_build(build_id) : "",
          .searched = {path, cached}};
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

LocatedFiles with_debug_file(LocatedFiles files, const std::string& path, const Origin& origin) {
  add_debug_files(files, path, origin);
  return files;
}

}  // namespace

std::string LocatedFiles::why_not_found() const {
  if (!runtime_path.empty()) return {};
  if (searched.empty()) return "no file is known to hold its code";
  return fmt::format("{}; looked for {}", problem.empty() ? "it was not found" : problem,
                     fmt::join(searched, ", "));
}

std::optional<ElfFile> LocatedFiles::open_runtime() const {
  return open_path(runtime_path, image_offset);
}
std::optional<ElfFile> LocatedFiles::open_debug() const { return open_path(debug_path); }

bool is_present(const RecordedFile& recorded, const Origin& origin) {
  return !locate_runtime(recorded, origin).runtime_path.empty();
}

LocatedFiles locate(const RecordedFile& recorded, const Origin& origin) {
  auto files = locate_runtime(recorded, origin);
  const std::string path(path_when_present(recorded.path));
  files.original_path = origin.paths.root + path;
  // A file that is not at its path may be a container's, with its debug file in there too.
  add_debug_files(files, path, origin,
                  files.runtime_path != path ? process_root(recorded, origin) : "");
  return files;
}

std::uint64_t locate_inner_image(const kernel::MappingRecord& mapping, const Origin& origin) {
  if (!mapping.path.starts_with('/') || kind_of_file(mapping.path) != PERFHOST_FILE_PROGRAM)
    return 0;
  const auto file = kernel::open_regular_file(origin.paths.root + std::string(mapping.path));
  return file ? find_inner_image(file, mapping).value_or(0) : 0;
}

std::string locate_jit_file(const RecordedFile& recorded, const Origin& origin) {
  if (!origin.paths.root.empty()) return origin.paths.root + recorded.path;
  if (origin.is_another_host()) return {};
  if (kernel::open_regular_file(recorded.path)) return recorded.path;
  auto inner = recorded.path == perf_map_path(recorded.pid)
                   ? kernel::perf_map_of(origin.here, recorded.pid)
                   : kernel::root_of(origin.here, recorded.pid) + recorded.path;
  return kernel::open_regular_file(inner) ? inner : recorded.path;
}

std::string_view path_when_present(std::string_view path) {
  constexpr std::string_view mark = " (deleted)";
  return path.ends_with(mark) ? path.substr(0, path.size() - mark.size()) : path;
}

LocatedFiles locate_kernel_image(const Origin& origin) {
  if (origin.paths.ignores_kernel_image) return {};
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
  return inode.own_generation() == 0 || ioctl(file.get(), FS_IOC_GETVERSION, &generation) != 0 ||
         static_cast<std::uint32_t>(generation) == inode.own_generation();
}

}  // namespace perfhost::symbols
