#include "engine/symbols/elf/elf_binary.hpp"

#include <algorithm>
#include <utility>

#include "engine/symbols/dwarf/shared_debug_info.hpp"
#include "engine/symbols/elf/elf_symbols.hpp"
#include "engine/symbols/elf/mini_debug_info.hpp"

namespace perfhost::symbols {
namespace {

// Data may be big-endian where instructions are not.
bool has_big_endian_code(const GElf_Ehdr& header) {
  return header.e_ident[EI_DATA] == ELFDATA2MSB && header.e_machine != EM_AARCH64 &&
         (header.e_machine != EM_ARM || (header.e_flags & EF_ARM_BE8) == 0);
}

const ElfSection* section_at(const ElfFile& file, std::uint64_t address) {
  for (const auto& section : file.sections()) {
    if ((section.header.sh_flags & SHF_ALLOC) != 0 &&
        address - section.header.sh_addr < section.header.sh_size &&
        address - section.header.sh_addr < section.bytes().size()) {
      return &section;
    }
  }
  return nullptr;
}

}  // namespace

ElfBinary::ElfBinary(std::function<LocatedFiles()> locate_files,
                     std::function<LoadSegments()> lay_out, const Origin* origin)
    : files_(std::move(locate_files)),
      segments_(std::move(lay_out)),
      symbols_([this] { return load_symbols(); }),
      debug_info_([this, origin] { return load_debug_info(origin); }),
      marks_([this] { return load_marks(); }) {}

ElfBinary::ElfBinary(RecordedFile recorded, const Origin& origin)
    : ElfBinary([recorded = std::move(recorded), &origin] { return locate(recorded, origin); },
                [this] {
                  const auto runtime = files().open_runtime();
                  return runtime ? runtime->load_segments() : LoadSegments();
                },
                &origin) {}

ElfBinary::ElfBinary(const LocatedFiles& files, const ReferenceSymbol& reference)
    : ElfBinary([files] { return files; },
                [this, reference] {
                  const std::uint64_t linked = symbols_.get().table.start_of(reference.name);
                  const bool has_both = linked != 0 && reference.address != 0;
                  LoadSegments whole;
                  whole.add({.p_vaddr = has_both ? linked - reference.address : 0,
                             .p_filesz = UINT64_MAX});
                  return whole;
                }) {}

ElfBinary::~ElfBinary() = default;

ElfBinary::Symbols ElfBinary::load_symbols() const {
  Symbols symbols{files().open_runtime(), files().open_debug()};
  if (!symbols.runtime) return symbols;
  // Stripping takes the linker's mark along with the DWARF, which is what the mark is wanted for.
  symbols.linker = linker_of(symbols.debug ? *symbols.debug : *symbols.runtime);
  if (!symbols.debug) symbols.debug = open_mini_debug_info(*symbols.runtime);
  add_plt_symbols(*symbols.runtime, symbols.table);
  if (!symbols.debug || !add_elf_symbols(*symbols.debug, SHT_SYMTAB, symbols.table)) {
    add_elf_symbols(*symbols.runtime, SHT_SYMTAB, symbols.table);
  }
  add_elf_symbols(*symbols.runtime, SHT_DYNSYM, symbols.table);
  symbols.table.seal();
  return symbols;
}

std::vector<ContentMark> ElfBinary::load_marks() const {
  std::vector<ContentMark> marks;
  for (const auto* file : {&symbols_.get().runtime, &symbols_.get().debug}) {
    if (*file) add_content_marks(**file, marks);
  }
  std::ranges::stable_sort(marks, {}, &ContentMark::address);
  return marks;
}

std::unique_ptr<SharedDebugInfo> ElfBinary::load_debug_info(const Origin* origin) const {
  return SharedDebugInfo::open(
      files(), [this](std::uint64_t address) { return symbols_.get().table.aliases_at(address); },
      build_time_of(files(), origin != nullptr ? origin->time : timespec()));
}

Search ElfBinary::search() const {
  Search search{.tried = files().searched};
  for (const auto& path : {files().runtime_path, files().debug_path, files().shared_debug_path}) {
    if (!path.empty()) search.used.push_back(path);
  }
  return search;
}

std::optional<Function> ElfBinary::function_at(std::uint64_t offset) {
  const auto address = segments_.get().address_of(offset);
  if (!address) return std::nullopt;
  return find(offset, *address - offset);
}

// Folded code takes the name of the function whose lines and inlined calls it has.
std::optional<Function> ElfBinary::find(std::uint64_t address, std::uint64_t bias) {
  const auto& symbols = symbols_.get();
  auto function = find_function(symbols.table, address, bias);
  if (!function || function->aliases.size() == 1 ||
      !may_be_folded(function->aliases, symbols.linker) || !debug_info_.get()) {
    return function;
  }
  const auto choose = [&](DebugInfo& info, std::uint64_t) {
    return info.described_among(function->aliases);
  };
  if (const auto* described = debug_info_.get()->ask(function->aliases.front().start, choose)) {
    function->folded = std::exchange(function->aliases, {described, 1});
  }
  return function;
}

template <typename Query>
auto ElfBinary::ask_debug_info(std::uint64_t offset, Query query) {
  using Answer = std::invoke_result_t<Query, DebugInfo&, std::uint64_t>;
  const auto address = segments_.get().address_of(offset);
  if (!address || !debug_info_.get()) return Answer();
  return debug_info_.get()->ask(*address, query);
}

std::vector<std::string_view> ElfBinary::inlined_calls_at(std::uint64_t offset) {
  return ask_debug_info(offset, &DebugInfo::inlined_calls_at);
}

SourceLine ElfBinary::call_site(std::uint64_t offset, std::size_t call) {
  return ask_debug_info(offset, [&](DebugInfo& info, std::uint64_t address) {
    return info.call_site(address, call);
  });
}

std::uint32_t ElfBinary::line_of_callee(std::uint64_t offset, std::size_t call) {
  return ask_debug_info(offset, [&](DebugInfo& info, std::uint64_t address) {
    return info.line_of_callee(address, call);
  });
}

SourceLine ElfBinary::line_at(std::uint64_t offset) {
  return ask_debug_info(offset, &DebugInfo::line_at);
}

std::vector<SourceFrame> ElfBinary::frames_at(std::uint64_t offset) {
  return ask_debug_info(offset, &DebugInfo::frames_at);
}

const SourceStamp* ElfBinary::source_stamp(std::uint64_t offset, std::string_view path) {
  return ask_debug_info(offset, [&](DebugInfo& info, std::uint64_t address) {
    return info.source_stamp(address, path);
  });
}

Code ElfBinary::code_of(const Function& function) {
  const auto& symbols = symbols_.get();
  const auto address = segments_.get().address_of(function.start);
  if (!symbols.runtime) throw MissingCode(why_no_code());
  const std::scoped_lock lock(code_mutex_);
  const auto* section = address ? section_at(*symbols.runtime, *address) : nullptr;
  if (!address || section == nullptr) {
    throw MissingCode(files().runtime_path + " has symbols without their code");
  }
  const auto& marks = marks_.get();
  auto first = std::ranges::upper_bound(marks, *address, {}, &ContentMark::address);
  const auto end = std::ranges::lower_bound(first, marks.end(), *address + function.length, {},
                                            &ContentMark::address);
  if (first != marks.begin()) --first;
  const auto bytes = section->bytes().substr(*address - section->header.sh_addr, function.length);
  return {std::string(bytes),
          *address,
          std::string(section->name),
          symbols.runtime->header().e_machine,
          has_big_endian_code(symbols.runtime->header()),
          {first, end},
          [this](std::uint64_t target) { return find(target, 0); }};
}

}  // namespace perfhost::symbols
