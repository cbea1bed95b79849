#include "engine/sources/records/file_table.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>

#include "engine/sources/records/cut_marks.hpp"
#include "engine/sources/records/mapped_files.hpp"
#include "engine/sources/records/process_files.hpp"
#include "engine/sources/records/stored_names.hpp"
#include "engine/sources/records/wall_clock.hpp"
#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/elf/inner_image.hpp"
#include "engine/symbols/jit/perf_map.hpp"
#include "engine/symbols/kernel/generated_binary.hpp"
#include "engine/symbols/kernel/kernel_binary.hpp"
#include "engine/symbols/kernel/module_binary.hpp"
#include "engine/symbols/store/embedded_symbols.hpp"
#include "engine/symbols/symbol_sources.hpp"
#include "os/file_descriptor.hpp"
#include "support/printable.hpp"

namespace perfhost::sources {

std::string identity_of(std::string_view path, std::string_view build_id, kernel::Inode inode) {
  return fmt::format("{} {} {} {}", symbols::to_hex(build_id), inode.number, inode.generation,
                     path);
}

FileTable::FileTable(model::Catalog& catalog, const perfdata::Metadata& metadata,
                     const symbols::Origin& origin, StoredNames* stored)
    : catalog_(catalog),
      metadata_(metadata),
      origin_(origin),
      stored_(stored),
      wall_clock_(std::make_shared<WallClock>(metadata, origin)) {}

// A build id vouches for the file on this machine, which has lines too.
void FileTable::add_fallback(model::File& file, std::int32_t pid) const {
  const bool has_source = origin_.sources && origin_.sources->prepare_for(file.kind);
  if (auto table = stored_ != nullptr ? stored_->simpleperf_symbols(file.path) : nullptr) {
    file.fallback = std::move(table);
    if (file.build_id.empty() || !file.binary) std::swap(file.binary, file.fallback);
  } else if (has_source && file.binary && file.kind != PERFHOST_FILE_JIT) {
    file.fallback = std::make_unique<symbols::ListedSymbols>(
        [sources = origin_.sources, kind = file.kind, pid, path = file.path,
         build_id = file.build_id](auto& content) {
          sources->list_symbols({kind, pid, path, build_id}, content);
        });
  }
}

FileId FileTable::add(model::File made, std::string identity, std::int32_t pid) {
  add_fallback(made, pid);
  auto& file = catalog_.files.emplace_back(std::move(made));
  file.path = printable(file.path);
  file.name = printable(file.name);
  file.identity = std::move(identity);
  // The user's own list of the kernel's names outranks the recording's.
  const auto& paths = origin_.paths;
  const bool is_given = file.kind == PERFHOST_FILE_KERNEL &&
                        !(paths.kernel_image.empty() && paths.kernel_symbols.empty());
  if (!is_given) file.embedded = find_embedded(file.identity);
  return FileId(catalog_.files.size() - 1);
}

FileId FileTable::intern(const std::string& path, std::string_view build_id, kernel::Inode inode,
                         auto make_file, std::int32_t pid) {
  // A checksum says all, and is the same whichever mapping comes first.
  if (inode.checksum() != 0) inode = {0, inode.generation - inode.own_generation()};
  const auto key = std::tuple(path, std::string(build_id), inode.number);
  for (auto [entry, end] = known_.equal_range(key); entry != end; ++entry) {
    const auto [id, known] = entry->second;
    // Mappings that were read from procfs have no generation.
    const bool may_be_same = known.own_generation() == inode.own_generation() ||
                             known.own_generation() == 0 || inode.own_generation() == 0;
    if (may_be_same && known.checksum() == inode.checksum()) return id;
  }
  const FileId id = add(make_file(), identity_of(path, build_id, inode), pid);
  known_.emplace(key, Known{id, inode});
  return id;
}

std::string FileTable::build_id_of(const kernel::MappingRecord& record) const {
  // The id of its path is that of the file around it, or one that leads to no file.
  if (record.inode.checksum() != 0) return {};
  return std::string(record.build_id.empty() ? metadata_.build_id_of(record.path)
                                             : record.build_id);
}

// Of a file without a build id. perf does not note it, so the file must tell.
std::uint64_t FileTable::image_offset_of(const kernel::MappingRecord& record) {
  if (record.inode.checksum() != 0 || (record.protection & PROT_EXEC) == 0 ||
      symbols::path_when_present(record.path) != record.path) {
    return symbols::noted_image_offset(record);
  }
  const auto [entry, is_new] =
      image_offsets_.try_emplace({std::string(record.path), record.file_offset, record.length});
  if (is_new) entry->second = symbols::locate_inner_image(record, origin_);
  return entry->second;
}

embedded::File* FileTable::find_embedded(const std::string& identity) const {
  return catalog_.embedded_symbols ? catalog_.embedded_symbols->find(identity) : nullptr;
}

bool FileTable::has_perf_map(std::int32_t pid) const {
  return find_embedded(identity_of(perf_map_path(pid), {}, {})) != nullptr ||
         kernel::open_regular_file(
             symbols::locate_jit_file({.path = perf_map_path(pid), .pid = pid}, origin_));
}

// This names what the recording's log does not, if the process can have written more since.
std::unique_ptr<symbols::Binary> FileTable::make_jit_symbols(
    std::int32_t pid, const model::Process::Life& life) const {
  const auto log = stored_ != nullptr ? stored_->jit_log({pid, life.program_start})
                                      : std::span<const embedded::JitLogEntry>();
  ProcessFiles files{.pid = pid,
                     .start = life.start,
                     .clock = wall_clock_,
                     .origin = origin_,
                     .is_logged = !log.empty()};
  for (const auto& entry : log) {
    if (files.first_line.empty()) files.first_line = entry.bytes.substr(0, entry.bytes.find('\n'));
    if (!entry.problem.empty()) files.problem = entry.problem;
  }
  files.log_has_all =
      !log.empty() && origin_.paths.root.empty() && (log.back().has_ended || !stored_->is_whole());
  return std::make_unique<symbols::ListedSymbols>(
      [files](auto& content) { files.list_symbols(content); });
}

model::Mapping FileTable::anonymous_mapping(const kernel::MappingRecord& record,
                                            const model::Process::Life& life) {
  const std::uint64_t end = end_of(record.start, record.length);
  if ((record.protection & PROT_EXEC) == 0) {
    const std::string path(record.path);
    const FileId file = intern(path, {}, {}, [&] { return model::File{path, base_name(path)}; });
    return {.end = end, .file = file, .may_be_generated = true};
  }
  // Each program that has had this pid has a perf map of its own.
  auto& programs = jit_programs_[record.pid];
  if (programs.empty() || programs.back() != life.program_start)
    programs.push_back(life.program_start);
  const auto path = perf_map_path(record.pid);
  const FileId file = intern(path, {}, {.number = programs.size() - 1}, [&] {
    return model::File{path, name_of_jit(record.pid), make_jit_symbols(record.pid, life),
                       PERFHOST_FILE_JIT};
  });
  return {.end = end, .file = file, .may_be_generated = true};
}

model::Mapping FileTable::user_mapping(const kernel::MappingRecord& record,
                                       std::optional<std::uint64_t> time,
                                       const model::Process::Life& life) {
  const std::uint64_t end = end_of(record.start, record.length);
  const std::string path(record.path);
  if (path == perfdata::unknown_mappings) return {.end = end};
  // A file in memory may as well be a library that was never on disk.
  const bool is_in_memory = symbols::may_hold_jit_code(record);
  if (symbols::is_anonymous(path) || (is_in_memory && has_perf_map(record.pid))) {
    return anonymous_mapping(record, life);
  }
  const bool is_vdso = path == symbols::vdso_path;
  if (is_vdso && record.start <= UINT32_MAX && origin_.architecture.ends_with("64")) {
    // A 32-bit process has a vdso of its own.
    const std::string own(symbols::compat_vdso_path);
    return {end, 0 - record.start, intern(own, {}, {}, [&] {
              const symbols::RecordedFile recorded{own, std::string(metadata_.build_id_of(own))};
              return model::File{path, path,
                                 std::make_unique<symbols::ElfBinary>(recorded, origin_),
                                 PERFHOST_FILE_LIBRARY};
            })};
  }
  const auto build_id = build_id_of(record);
  const std::uint64_t image = build_id.empty() ? image_offset_of(record) : 0;
  // Without checksums, only their offsets tell the images of a file apart.
  const bool needs_offset = image != 0 && record.inode.checksum() == 0;
  const FileId file = intern(
      needs_offset ? fmt::format("{}@{}", path, image) : path, build_id,
      build_id.empty() ? record.inode : kernel::Inode(),
      [&] {
        symbols::RecordedFile recorded{path, build_id, record.inode, record.pid, {}, image};
        if (time)
          recorded.mapped_by = [clock = wall_clock_, at = *time] { return clock->latest(at); };
        if (stored_ != nullptr && metadata_.is_pipe_format && record.inode.checksum() != 0 &&
            !symbols::is_present(recorded, origin_)) {
          stored_->await_symbols();
        }
        return model::File{path, base_name(path),
                           std::make_unique<symbols::ElfBinary>(recorded, origin_),
                           symbols::kind_of_file(path), build_id};
      },
      record.pid);
  return {.end = end,
          .bias = (is_vdso ? 0 : record.file_offset - image) - record.start,
          .file = file,
          .may_be_generated = is_in_memory};
}

model::Mapping FileTable::kernel_mapping(const kernel::MappingRecord& record) {
  // Without leave to see the kernel's addresses, the recorder wrote an empty range.
  const std::uint64_t end = record.length == 0 ? UINT64_MAX : end_of(record.start, record.length);
  const std::string name(kernel::kernel_name);
  const FileId file = intern(name, {}, {}, [&] {
    // The name ends in a symbol's, and the offset is that symbol's address.
    const symbols::RecordedKernel recorded{std::string(record.path.substr(name.size())),
                                           record.file_offset, end};
    auto origin = origin_;
    if (!record.build_id.empty()) origin.kernel_build_id = record.build_id;
    auto binary = std::make_unique<symbols::KernelBinary>(recorded, origin);
    kernel_ = binary.get();
    return model::File{name, name, std::move(binary), PERFHOST_FILE_KERNEL, origin.kernel_build_id};
  });
  return {end, 0, file};
}

model::Mapping FileTable::module_mapping(const kernel::MappingRecord& record) {
  const std::string path(record.path);
  const FileId file = intern(path, {}, {}, [&] {
    const auto name = module_name(path);
    model::File module{path, "[" + name + "]", nullptr, PERFHOST_FILE_KERNEL, build_id_of(record)};
    if (kernel_ != nullptr) {
      module.binary = std::make_unique<symbols::ModuleBinary>(
          symbols::RecordedModule{name, path, build_id_of(record)}, *kernel_, origin_);
    }
    return module;
  });
  return {end_of(record.start, record.length), 0 - record.start, file};
}

model::Mapping FileTable::generated_mapping(const kernel::KernelSymbolRecord& record) {
  if (const auto programs = metadata_.feature(perfdata::Feature::bpf_programs);
      programs && !bpf_programs_) {
    const auto types = metadata_.feature(perfdata::Feature::bpf_types);
    bpf_programs_ = std::make_shared<symbols::BpfPrograms>(
        std::string(programs->rest()), std::string(types ? types->rest() : ""), metadata_.order);
  }
  const std::string name(record.name);
  const FileId file = intern(name, {}, {.number = record.length}, [&] {
    model::File generated{
        name, name,
        std::make_unique<symbols::GeneratedBinary>(record, bpf_programs_, kernel_, origin_),
        PERFHOST_FILE_KERNEL};
    generated.cut = cut_of_mark(name);
    return generated;
  });
  return {end_of(record.start, record.length), 0 - record.start, file};
}

}  // namespace perfhost::sources
