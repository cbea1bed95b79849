#include "engine/symbols/kernel/kernel_copy.hpp"

#include <algorithm>
#include <stdexcept>

#include "engine/symbols/kernel/kernel_memory.hpp"
#include "os/output_file.hpp"
#include "perf/ring_buffer.hpp"
#include "system/sysfs.hpp"

namespace perfhost::symbols {
namespace {

using Segment = ElfW(Phdr);

struct Span {
  std::uint64_t start;
  std::uint64_t end;
};

// In whole pages, by address, and apart from each other.
std::vector<Span> spans_of_code(const kernel::Machine& original) {
  const Kallsyms symbols(kernel::open_regular_file(original.kallsyms_path()));
  std::vector<Span> all = {{original.kernel_text().start, symbols.address_of("_etext")}};
  if (all.front().end <= all.front().start)
    throw std::runtime_error(original.kallsyms_path() + " does not say where the code ends");
  for (const auto& module : original.modules())
    all.push_back({module.start, module.start + module.size});
  std::ranges::sort(all, {}, &Span::start);
  const std::uint64_t page = kernel::page_size();
  std::vector<Span> spans;
  for (const auto& [start, end] : all) {
    const Span whole{start / page * page, (end + page - 1) / page * page};
    if (spans.empty() || whole.start > spans.back().end) spans.push_back(whole);
    spans.back().end = std::max(spans.back().end, whole.end);
  }
  return spans;
}

// Their offsets are still those of the original.
std::vector<Segment> segments_within(std::span<const Span> spans, std::span<const Segment> all) {
  std::vector<Segment> parts;
  for (const auto& span : spans) {
    for (const auto& segment : all) {
      const std::uint64_t start = std::max<std::uint64_t>(span.start, segment.p_vaddr);
      const std::uint64_t skipped = start - segment.p_vaddr;
      if (start >= span.end || skipped >= segment.p_filesz) continue;
      auto& part = parts.emplace_back(segment);
      part.p_vaddr = start;
      part.p_paddr = 0;
      part.p_offset += skipped;
      part.p_filesz = part.p_memsz = std::min(span.end - start, segment.p_filesz - skipped);
    }
  }
  return parts;
}

void copy_segment(const kernel::FileDescriptor& from, const Segment& segment,
                  const kernel::FileDescriptor& to, std::uint64_t offset) {
  std::string bytes;
  for (std::uint64_t done = 0; done < segment.p_filesz; done += bytes.size()) {
    bytes.resize(std::min<std::uint64_t>(segment.p_filesz - done, 1 << 20));
    if (from.read_at(bytes, segment.p_offset + done) != bytes.size())
      throw std::runtime_error("kcore ends within the kernel's code");
    to.write_at(bytes, offset + done);
  }
}

void write_core(const kernel::Machine& original, const kernel::FileDescriptor& copy) {
  const auto memory = KernelMemory::open(original);
  auto segments = segments_within(spans_of_code(original), memory.segments);
  if (segments.empty()) throw std::runtime_error("kcore does not hold the kernel's code");
  auto header = memory.header;
  header.e_phoff = sizeof(header);
  header.e_phnum = static_cast<std::uint16_t>(segments.size());
  header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
  const std::uint64_t page = kernel::page_size();
  std::uint64_t end = sizeof(header) + segments.size() * sizeof(Segment);
  for (auto& segment : segments) {
    const std::uint64_t offset = (end + page - 1) / page * page;
    copy_segment(memory.file, segment, copy, offset);
    segment.p_offset = offset;
    end = offset + segment.p_filesz;
  }
  copy.write_at({reinterpret_cast<const char*>(&header), sizeof(header)}, 0);
  copy.write_at({reinterpret_cast<const char*>(segments.data()), segments.size() * sizeof(Segment)},
                sizeof(header));
}

}  // namespace

void check_kernel_can_be_copied(const kernel::Machine& original) {
  if (const auto reason = why_no_kernel_memory(original); !reason.empty())
    throw std::runtime_error(reason + ": that needs root, CONFIG_PROC_KCORE, and no lockdown");
  if (original.kernel_text().start == 0)
    throw std::runtime_error(original.kallsyms_path() + " shows no addresses");
}

SearchPaths with_kernel_copy(SearchPaths paths, const std::filesystem::path& recording_folder) {
  if (recording_folder.empty() || !paths.kernel_symbols.empty() || !paths.kernel_image.empty())
    return paths;
  const auto copied = recording_folder / kernel_copy_in_recording / "kallsyms";
  if (kernel::open_regular_file(copied)) paths.kernel_symbols = copied;
  return paths;
}

kernel::Machine copy_with(const std::filesystem::path& kallsyms) {
  return {.proc_root = std::filesystem::absolute(kallsyms).parent_path()};
}

std::vector<std::filesystem::path> cached_kernel_copies(const Origin& origin) {
  if (origin.kernel_build_id.empty() || origin.paths.cache_folder.empty()) return {};
  const auto builds = std::filesystem::path(origin.paths.cache_folder) / kernel_copies_in_cache /
                      to_hex(origin.kernel_build_id);
  const auto is_same = [](const kernel::Module& one, const kernel::Module& other) {
    return one.name == other.name && one.size == other.size;
  };
  std::vector<std::filesystem::path> folders;
  for (const auto& name : kernel::names_in(builds)) {
    const kernel::Machine copy{.proc_root = builds / name};
    if (origin.compare_kernel() != Origin::Verdict::same ||
        std::ranges::equal(copy.modules(), origin.here.modules(), is_same))
      folders.push_back(builds / name);
  }
  std::ranges::sort(folders, std::greater());
  return folders;
}

void copy_kernel(const kernel::Machine& original, const std::filesystem::path& folder) {
  const kernel::OutputRules rules{.earlier = kernel::EarlierFile::displaced, .mode = 0600};
  kernel::OutputFile core(folder / "kcore", rules);
  write_core(original, core.descriptor());
  core.publish();
  // A reader looks for kallsyms, so it comes last.
  for (const std::string name : {"modules", "kallsyms"}) {
    kernel::OutputFile list(folder / name, rules);
    list.write(kernel::text_of(original.proc_root + "/" + name));
    list.publish();
  }
}

}  // namespace perfhost::symbols
