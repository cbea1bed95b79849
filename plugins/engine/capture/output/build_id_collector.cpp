#include "engine/capture/output/build_id_collector.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "engine/symbols/elf/inner_image.hpp"
#include "engine/symbols/elf/locator.hpp"

namespace perfhost::capture {

std::string BuildIdCollector::read_build_id(const kernel::MappingRecord& mapping,
                                            bool in_kernel) const {
  if (!mapping.build_id.empty()) return std::string(mapping.build_id);
  const std::string path(mapping.path);
  if (in_kernel) {
    return path.starts_with(kernel::kernel_name)
               ? machine_.kernel_build_id()
               : machine_.module_build_id(path.substr(1, path.size() - 2));
  }
  std::optional<symbols::ElfFile> elf;
  if (path == symbols::vdso_path) {
    elf = symbols::ElfFile::from_memory(kernel::own_vdso());
  } else if (path.starts_with('/')) {
    const auto file = kernel::open_regular_file(path);
    if (file && symbols::has_inode(file, mapping.inode)) elf = symbols::ElfFile::open(file);
  }
  return elf ? elf->build_id() : "";
}

std::optional<perfdata::BuildId> BuildIdCollector::observe(kernel::Record record) {
  const auto mapping = kernel::MappingRecord::parse(record);
  if ((mapping.protection & PROT_EXEC) == 0 || symbols::noted_image_offset(mapping) != 0)
    return std::nullopt;
  const auto [seen, is_first] =
      seen_.try_emplace({std::string(mapping.path), mapping.inode, std::string(mapping.build_id)});
  auto& file = seen->second;
  if (is_first || !file.build_id.bytes.empty()) {
    file.ranges.push_back({mapping.pid, mapping.start, mapping.length});
  }
  if (!is_first) return std::nullopt;
  const bool in_kernel = record.mode() == PERF_RECORD_MISC_KERNEL;
  const bool is_kernel = in_kernel && mapping.path.starts_with(kernel::kernel_name);
  perfdata::BuildId build_id{std::string(is_kernel ? kernel::kernel_name : mapping.path),
                             read_build_id(mapping, in_kernel), in_kernel};
  file.build_id = build_id;
  const auto [known, is_new] = by_path_.emplace(build_id.path, build_id);
  if (known->second.bytes != build_id.bytes) known->second.bytes.clear();
  if (!is_new || build_id.bytes.empty()) return std::nullopt;
  return build_id;
}

std::vector<perfdata::BuildId> BuildIdCollector::all() const {
  std::vector<perfdata::BuildId> build_ids;
  for (const auto& [path, build_id] : by_path_) {
    if (!build_id.bytes.empty()) build_ids.push_back(build_id);
  }
  return build_ids;
}

std::vector<perfdata::BuildId> BuildIdCollector::sampled(SampledCode& code) const {
  std::vector<perfdata::BuildId> build_ids;
  const auto was_sampled = [&](const auto& range) { return code.touches(range); };
  for (const auto& [key, file] : seen_) {
    if (!file.build_id.bytes.empty() && std::ranges::any_of(file.ranges, was_sampled)) {
      build_ids.push_back(file.build_id);
    }
  }
  return build_ids;
}

}  // namespace perfhost::capture
