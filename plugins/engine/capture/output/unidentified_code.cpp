#include "engine/capture/output/unidentified_code.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "engine/symbols/elf/inner_image.hpp"

namespace perfhost::capture {

void UnidentifiedCode::observe_mapping(kernel::Record record) {
  const auto mapping = kernel::MappingRecord::parse(record);
  if (mapping.inode.checksum() == 0 || (mapping.protection & PROT_EXEC) == 0) return;
  auto& image = files_[{std::string(mapping.path), mapping.inode.checksum()}];
  image.offset = symbols::noted_image_offset(mapping);
  image.ranges.insert({mapping.start, mapping.length, mapping.file_offset - image.offset});
}

void SampledAddresses::note(kernel::Record sample, const kernel::SampleLayout& layout) {
  all.insert(layout.ip(sample));
  if (!layout.has_tail()) return;
  const auto tail = layout.tail(sample);
  bool is_return = false;
  for (std::size_t index = 0; index < tail.call_chain.size(); ++index) {
    const std::uint64_t entry = tail.call_chain[index];
    if (entry < PERF_CONTEXT_MAX) all.insert(is_return ? entry - 1 : entry);
    is_return = entry < PERF_CONTEXT_MAX;
  }
  for (std::size_t index = 0; index < tail.branches.size(); index += 3)
    all.insert({tail.branches[index], tail.branches[index + 1]});
  has_stack_copies = has_stack_copies || !tail.user_stack.empty();
}

std::vector<UnidentifiedCode::File> UnidentifiedCode::sampled(const SampledAddresses& seen) const {
  std::vector<std::uint64_t> addresses(seen.all.begin(), seen.all.end());
  std::ranges::sort(addresses);
  std::vector<File> files;
  for (const auto& [key, image] : files_) {
    File file{{.path = key.first,
               .inode = {0, std::uint64_t{key.second} << 32},
               .image_offset = image.offset}};
    for (const auto& [start, length, offset] : image.ranges) {
      for (auto address = std::ranges::lower_bound(addresses, start);
           address != addresses.end() && *address - start < length; ++address) {
        file.offsets.insert(*address - start + offset);
      }
    }
    if (seen.has_stack_copies || !file.offsets.empty()) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace perfhost::capture
