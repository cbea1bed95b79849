#include "profile/file_table.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "embedded/symbols.hpp"
#include "kernel/file_descriptor.hpp"
#include "profile/mapped_files.hpp"
#include "symbols/elf_binary.hpp"
#include "symbols/jit_dump.hpp"
#include "symbols/kernel_binary.hpp"
#include "symbols/perf_map.hpp"
#include "symbols/printable.hpp"

namespace perfhost::profile {
namespace {

using symbols::perf_map_path;

std::string identity_of(const std::string& path, std::string_view build_id, kernel::Inode inode) {
  return fmt::format("{} {} {} {}", symbols::to_hex(build_id), inode.number, inode.generation,
                     path);
}

symbols::JitFile locate_perf_map(std::int32_t pid, const symbols::Origin& origin) {
  return symbols::JitFile::locate({.path = perf_map_path(pid), .pid = pid}, origin);
}

}  // namespace

FileId FileTable::intern(const std::string& path, std::string_view build_id, kernel::Inode inode,
                         auto make_file) {
  const auto key = std::tuple(path, std::string(build_id), inode.number);
  for (auto [entry, end] = known_.equal_range(key); entry != end; ++entry) {
    const auto [id, generation] = entry->second;
    // Mappings that were read from procfs have no generation.
    if (generation == inode.generation || generation == 0 || inode.generation == 0) return id;
  }
  const auto id = static_cast<FileId>(catalog_.files.size());
  auto& file = catalog_.files.emplace_back(make_file());
  file.path = symbols::printable(file.path);
  file.name = symbols::printable(file.name);
  file.identity = identity_of(path, build_id, inode);
  // The user's own list of the kernel's names outranks the recording's.
  const auto& paths = origin_.paths;
  const bool is_given = file.kind == PERFHOST_FILE_KERNEL &&
                        !(paths.kernel_image.empty() && paths.kernel_symbols.empty());
  if (!is_given) file.embedded = find_embedded(file.identity);
  known_.emplace(key, Known{id, inode.generation});
  return id;
}

std::string FileTable::build_id_of(const kernel::MappingRecord& record) const {
  return std::string(record.build_id.empty() ? metadata_.build_id_of(record.path)
                                             : record.build_id);
}

embedded::File* FileTable::find_embedded(const std::string& identity) const {
  return catalog_.embedded_symbols ? catalog_.embedded_symbols->find(identity) : nullptr;
}

bool FileTable::has_perf_map(std::int32_t pid) const {
  return find_embedded(identity_of(perf_map_path(pid), {}, {})) != nullptr ||
         kernel::open_regular_file(locate_perf_map(pid, origin_).path);
}

void FileTable::attach_jit_dump(const kernel::MappingRecord& record, AddressSpace& space) {
  const std::string path(record.path);
  const bool shares_clock = std::ranges::all_of(metadata_.events, [](const perfdata::Event& event) {
    return event.attributes.use_clockid && event.attributes.clockid == CLOCK_MONOTONIC;
  });
  space.jit_file = intern(path, "jitdump", record.inode, [&] {
    const auto* stored = find_embedded(identity_of(path, "jitdump", record.inode));
    const auto here = symbols::JitFile::locate({path, {}, record.inode, record.pid}, origin_);
    return File{path, base_name(path),
                std::make_unique<symbols::JitDump>(here, stored != nullptr ? stored->jit_dump : "",
                                                   shares_clock),
                PERFHOST_FILE_JIT};
  });
  space.jit_dump = dynamic_cast<symbols::JitDump*>(catalog_.files[space.jit_file].binary.get());
}

Mapping FileTable::anonymous_mapping(const kernel::MappingRecord& record) {
  const bool is_code = (record.protection & PROT_EXEC) != 0;
  const auto path = is_code ? perf_map_path(record.pid) : std::string(record.path);
  const FileId file = intern(path, {}, {}, [&] {
    if (!is_code) return File{path, base_name(path)};
    return File{path, fmt::format("[JIT] tid {}", record.pid),
                std::make_unique<symbols::PerfMap>(locate_perf_map(record.pid, origin_)),
                PERFHOST_FILE_JIT};
  });
  return {.end = end_of(record.start, record.length), .file = file, .may_be_generated = true};
}

Mapping FileTable::user_mapping(const kernel::MappingRecord& record) {
  const std::uint64_t end = end_of(record.start, record.length);
  const std::string path(record.path);
  // A file in memory may as well be a library that was never on disk.
  const bool is_in_memory = path.starts_with("/memfd:") && record.build_id.empty();
  if (symbols::is_anonymous(path) || (is_in_memory && has_perf_map(record.pid))) {
    return anonymous_mapping(record);
  }
  const bool is_vdso = path == symbols::vdso_path;
  if (is_vdso && record.start <= UINT32_MAX && metadata_.build_id_of(path).empty() &&
      sizeof(void*) == 8) {
    // A 32-bit process has a vdso of its own, unlike ours.
    return {end, 0 - record.start, intern("[vdso32]", {}, {}, [&] { return File{path, path}; })};
  }
  const auto build_id = build_id_of(record);
  const FileId file =
      intern(path, build_id, build_id.empty() ? record.inode : kernel::Inode(), [&] {
        const symbols::RecordedFile recorded{path, build_id, record.inode, record.pid};
        return File{path, base_name(path), std::make_unique<symbols::ElfBinary>(recorded, origin_),
                    kind_of(path), build_id};
      });
  return {.end = end,
          .bias = (is_vdso ? 0 : record.file_offset) - record.start,
          .file = file,
          .may_be_generated = is_in_memory};
}

Mapping FileTable::kernel_mapping(const kernel::MappingRecord& record) {
  // Without leave to see the kernel's addresses, the recorder wrote an empty range.
  const std::uint64_t end = record.length == 0 ? UINT64_MAX : end_of(record.start, record.length);
  const std::string name(perfdata::kernel_name);
  const FileId file = intern(name, {}, {}, [&] {
    // The name ends in a symbol's, and the offset is that symbol's address.
    const symbols::RecordedKernel recorded{std::string(record.path.substr(name.size())),
                                           record.file_offset, end};
    auto binary = std::make_unique<symbols::KernelBinary>(recorded, origin_);
    kernel_ = binary.get();
    return File{name, name, std::move(binary), PERFHOST_FILE_KERNEL, origin_.kernel_build_id};
  });
  return {end, 0, file};
}

Mapping FileTable::module_mapping(const kernel::MappingRecord& record) {
  const std::string path(record.path);
  const FileId file = intern(path, {}, {}, [&] {
    const auto name = module_name(path);
    File module{path, "[" + name + "]", nullptr, PERFHOST_FILE_KERNEL, build_id_of(record)};
    if (kernel_ != nullptr) {
      module.binary =
          std::make_unique<symbols::ModuleBinary>(name, build_id_of(record), *kernel_, origin_);
    }
    return module;
  });
  return {end_of(record.start, record.length), 0 - record.start, file};
}

Mapping FileTable::generated_mapping(const kernel::KernelSymbolRecord& record) {
  const std::string name(record.name);
  const FileId file = intern(name, {}, {.number = record.length}, [&] {
    return File{name, name, std::make_unique<symbols::GeneratedBinary>(name, record.length),
                PERFHOST_FILE_KERNEL};
  });
  return {end_of(record.start, record.length), 0 - record.start, file};
}

}  // namespace perfhost::profile
