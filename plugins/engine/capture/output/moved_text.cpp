#include "engine/capture/output/moved_text.hpp"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "engine/symbols/elf/locator.hpp"
#include "engine/symbols/jit/perf_map.hpp"
#include "perf/ring_buffer.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {

using kernel::MappingRecord;

bool may_be_moved_text(const MappingRecord& mapping) {
  return symbols::is_anonymous(mapping.path) ||
         symbols::path_when_present(mapping.path) != mapping.path;
}

MovedText::MovedText(const kernel::Machine& machine, int pid, int tid,
                     std::optional<std::chrono::milliseconds> time_limit)
    : machine_(machine), pid_(pid), tid_(tid) {
  const auto add = [this](MappingRecord mapping) {
    if (paths_.empty() || paths_.back() != mapping.path) paths_.emplace_back(mapping.path);
    mapping.path = paths_.back();
    mappings_.push_back(mapping);
  };
  has_all_mappings_ = kernel::for_each_mapping(machine, pid, tid, add, time_limit);
}

// The last mapping of the next file, which shows where that is loaded, and that it still is.
const MappingRecord* MovedText::data_after(const MappingRecord& mapping) const {
  constexpr std::size_t most_pieces = 64;  // A JIT may have thousands of mappings in a row.
  const MappingRecord* last = nullptr;
  for (const auto& next :
       mappings().subspan(&mapping - mappings_.data() + 1) | std::views::take(most_pieces)) {
    if (symbols::is_anonymous(next.path) || next.inode == mapping.inode) continue;
    if (last != nullptr && next.inode != last->inode) break;
    last = &next;
  }
  return last != nullptr && last->path.starts_with('/') && (last->protection & PROT_WRITE) != 0
             ? last
             : nullptr;
}

std::optional<MovedText::Image> MovedText::open_by_data(const MappingRecord& data) const {
  auto paths = kernel::links_to(machine_, data);
  paths.insert(paths.begin(), kernel::root_of(machine_, tid_).append(data.path));
  for (const auto& path : paths) {
    const auto file = kernel::open_regular_file(path);
    if (!file || !symbols::has_inode(file, data.inode)) continue;
    auto elf = symbols::ElfFile::open(file);
    if (!elf) break;
    const auto segments = elf->load_segments();
    for (const auto& segment : std::views::reverse(segments.all())) {
      if (segment.p_filesz == 0) continue;
      const std::uint64_t linked = segment.p_vaddr - segment.p_offset + data.file_offset;
      return Image{std::move(*elf), data, data.start - linked};
    }
  }
  return std::nullopt;
}

// Its data may have been moved too, but it is never unloaded.
std::optional<MovedText::Image> MovedText::open_program() {
  const auto link = kernel::link_to_program(machine_, tid_);
  const auto file = kernel::open_regular_file(link);
  auto elf = symbols::ElfFile::open(file);
  if (!elf) return std::nullopt;
  const auto header = elf->header();
  const auto entry = kernel::entry_point_of(machine_, tid_, header.e_ident[EI_CLASS] == ELFCLASS64);
  std::error_code gone;
  const auto& path = paths_.emplace_back(std::filesystem::read_symlink(link, gone));
  if (entry == 0 || gone) return std::nullopt;
  const auto status = file.status();
  return Image{std::move(*elf),
               {.device_major = major(status.st_dev),
                .device_minor = minor(status.st_dev),
                .inode = {status.st_ino},
                .path = path},
               entry - header.e_entry};
}

// The copy may be under way, so zeros tell nothing. A few other bytes are patches or breakpoints.
bool MovedText::holds_other_bytes(const Image& image, const MappingRecord& text) const {
  constexpr std::uint64_t pages_compared = 8;
  std::size_t size = 0;
  const char* bytes = elf_rawfile(image.elf.get(), &size);
  const std::uint64_t step =
      (text.length / kernel::page_size() / pages_compared + 1) * kernel::page_size();
  std::size_t same = 0;
  std::size_t other = 0;
  for (std::uint64_t done = 0; done < text.length; done += step) {
    std::uint64_t offset = text.file_offset + done;
    for (const char byte : kernel::read_resident_page(machine_, tid_, text.start + done)) {
      if (byte != 0 && offset < size) ++(byte == bytes[offset] ? same : other);
      ++offset;
    }
  }
  return 8 * other > same;
}

std::optional<MappingRecord> MovedText::text_in(const Image& image,
                                                const MappingRecord& mapping) const {
  if (image.file.path == mapping.path) return std::nullopt;
  const std::uint64_t page = kernel::page_size();
  const auto segments = image.elf.load_segments();
  for (const auto& segment : segments.all()) {
    const std::uint64_t loaded = image.bias + segment.p_vaddr;
    const std::uint64_t start = std::max(mapping.start, loaded / page * page);
    const std::uint64_t end = std::min(mapping.start + mapping.length,
                                       (loaded + segment.p_filesz + page - 1) / page * page);
    if ((segment.p_flags & PF_X) == 0 || start >= end) continue;
    auto text = image.file;
    text.pid = text.tid = pid_;
    text.start = start;
    text.length = end - start;
    text.file_offset = segment.p_offset + start - loaded;
    text.protection = PROT_READ | PROT_EXEC;
    text.flags = MAP_PRIVATE;
    if (!holds_other_bytes(image, text)) return text;
  }
  return std::nullopt;
}

std::optional<MappingRecord> MovedText::original_of(const MappingRecord& mapping) {
  if (!may_be_moved_text(mapping)) return std::nullopt;
  const auto text_by = [&](const MappingRecord* data) {
    const auto [entry, is_new] = images_.try_emplace(data);
    auto& image = entry->second;
    if (is_new) image = data != nullptr ? open_by_data(*data) : open_program();
    return image ? text_in(*image, mapping) : std::nullopt;
  };
  const auto* data = data_after(mapping);
  const auto text = data != nullptr ? text_by(data) : std::nullopt;
  return text ? text : text_by(nullptr);
}

}  // namespace perfhost::capture
