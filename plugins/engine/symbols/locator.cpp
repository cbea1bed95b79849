#include "symbols/locator.hpp"

#include <elfutils/libdwelf.h>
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

LocatedFiles locate_runtime(const RecordedFile& recorded, const Origin& origin) {
  const bool is_vdso = recorded.path == vdso_path;
  if (!is_vdso && !recorded.path.starts_with('/')) return {};
  if (recorded.build_id.empty()) {
    if (is_vdso && origin.compare_kernel() != Origin::Verdict::same) return {};
    auto doubt = doubt_without_build_id(recorded, origin);
    if (!doubt.empty()) return {.problem = std::move(doubt)};
    return {.runtime_path = recorded.path};
  }
  const auto cached = path_by_build_id(origin.paths.cache_folder, recorded.build_id);
  for (const auto& path : {recorded.path, cached + (is_vdso ? "/vdso" : "/elf"), cached}) {
    if (has_build_id(path, recorded.build_id)) return {.runtime_path = path};
  }
  if (is_vdso || !open_path(recorded.path)) return {};
  return {.problem = "it is another build than the recorded " + to_hex(recorded.build_id)};
}

bool has_checksum(const std::string& path, GElf_Word checksum) {
  const auto file = ElfFile::open(path);
  std::size_t size = 0;
  const char* bytes = file ? elf_rawfile(file->get(), &size) : nullptr;
  return bytes != nullptr && crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size) == checksum;
}

std::string locate_debug(const ElfFile& runtime, const fs::path& path, const Origin& origin) {
  const auto build_id = runtime.build_id();
  std::vector<std::string> candidates;
  if (!build_id.empty()) {
    candidates = {path_by_build_id(debug_root, build_id) + ".debug",
                  path_by_build_id(origin.paths.cache_folder, build_id) + "/debug"};
  }
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(runtime.get(), &checksum)) {
    const auto folder = path.parent_path();
    candidates.insert(candidates.end(), {folder / link, folder / ".debug" / link,
                                         debug_root / folder.relative_path() / link});
  }
  candidates.push_back(std::string(debug_root) + path.string() + ".debug");
  candidates.push_back(std::string(debug_root) + path.string());
  for (const auto& candidate : candidates) {
    if (candidate == path) continue;
    if (build_id.empty() ? has_checksum(candidate, checksum) : has_build_id(candidate, build_id)) {
      return candidate;
    }
  }
  return {};
}

}  // namespace

std::optional<ElfFile> LocatedFiles::open_runtime() const { return open_path(runtime_path); }
std::optional<ElfFile> LocatedFiles::open_debug() const { return open_path(debug_path); }

LocatedFiles locate(const RecordedFile& recorded, const Origin& origin) {
  auto files = locate_runtime(recorded, origin);
  if (const auto runtime = files.open_runtime(); runtime && !runtime->has_dwarf()) {
    files.debug_path = locate_debug(*runtime, recorded.path, origin);
  }
  return files;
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
