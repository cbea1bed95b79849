#include "engine/symbols/elf/elf_binary.hpp"

#include <algorithm>
#include <utility>

#include "engine/symbols/dwarf/shared_debug_info.hpp"
#include "engine/symbols/elf/addr2line.hpp"
#include "engine/symbols/elf/elf_symbols.hpp"
#include "engine/symbols/elf/mini_debug_info.hpp"
#include "engine/symbols/elf/plt_symbols.hpp"
#include "engine/symbols/elf/signal_trampoline.hpp"
#include "engine/symbols/go/go_binary.hpp"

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

std::int64_t time_of_build(const LocatedFiles& files, const Origin* origin) {
  return build_time_of(files, origin != nullptr ? origin->time : timespec());
}

// Empty for an image in our own memory, or inside another file.
std::string path_for_others(const std::string& path, std::uint64_t image_offset) {
  if (image_offset != 0 || path.starts_with("/proc/self/") || !kernel::open_regular_file(path))
    return {};
  return path.starts_with('/') ? path : "./" + path;
}

}  // namespace

ElfBinary::ElfBinary(std::function<LocatedFiles()> locate_files,
                     std::function<LoadSegments()> lay_out, const Origin* origin)
    : files_(std::move(locate_files)),
      segments_(std::move(lay_out)),
      runtime_([this] { return load_runtime(); }),
      symbols_([this] { return load_symbols(); }),
      stubs_([this] { return load_stubs(); }),
      ranges_([this] { return FunctionRanges(runtime_.get().image, runtime_.get().eh_frame); }),
      go_([this, origin] { return load_go(origin); }),
      debug_info_([this, origin] { return load_debug_info(origin); }),
      addr2line_([this, origin] { return start_addr2line(origin); }),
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

ElfBinary::Runtime ElfBinary::load_runtime() const {
  Runtime runtime{files().open_runtime()};
  if (!runtime.file) return runtime;
  runtime.image = LoadedImage(*runtime.file);
  if (const auto* section = runtime.file->section(".eh_frame"))
    runtime.eh_frame = {section->header.sh_addr, section->bytes()};
  runtime.plt = plt_regions(*runtime.file, runtime.image);
  runtime.has_sections = has_loaded_sections(*runtime.file);
  return runtime;
}

ElfBinary::Symbols ElfBinary::load_symbols() const {
  const auto& runtime = runtime_.get();
  Symbols symbols{files().open_debug()};
  if (!runtime.file) return symbols;
  const auto& file = *runtime.file;
  // Stripping takes the linker's mark along with the DWARF, which is what the mark is wanted for.
  symbols.linker = linker_of(symbols.debug ? *symbols.debug : file);
  if (!symbols.debug) symbols.debug = open_mini_debug_info(file);
  if (!symbols.debug || !add_elf_symbols(*symbols.debug, SHT_SYMTAB, symbols.table)) {
    symbols.has_only_exports = !add_elf_symbols(file, SHT_SYMTAB, symbols.table);
  }
  if (runtime.has_sections) {
    add_elf_symbols(file, SHT_DYNSYM, symbols.table);
  } else if (symbols.has_only_exports) {
    add_dynamic_symbols(DynamicTables(file, runtime.image).symbols(), runtime.image, ranges_.get(),
                        symbols.table);
  }
  symbols.table.seal();
  return symbols;
}

SymbolTable ElfBinary::load_stubs() const {
  const auto& runtime = runtime_.get();
  const auto& debug = symbols_.get().debug;
  if (!runtime.file) return {};
  const std::scoped_lock lock(libelf_mutex_);
  return read_plt_symbols(*runtime.file, runtime.image, debug ? &*debug : nullptr);
}

std::unique_ptr<GoBinary> ElfBinary::load_go(const Origin* origin) const {
  auto table = GoTable::find(runtime_.get().image.whole_file());
  if (!table) return nullptr;
  return std::make_unique<GoBinary>(std::move(*table), time_of_build(files(), origin));
}

std::vector<ContentMark> ElfBinary::load_marks() const {
  std::vector<ContentMark> marks;
  for (const auto* file : {&runtime_.get().file, &symbols_.get().debug}) {
    if (*file) add_content_marks(**file, marks);
  }
  std::ranges::stable_sort(marks, {}, &ContentMark::address);
  return marks;
}

std::unique_ptr<SharedDebugInfo> ElfBinary::load_debug_info(const Origin* origin) const {
  return SharedDebugInfo::open(
      files(), [this](std::uint64_t address) { return symbols_.get().table.aliases_at(address); },
      time_of_build(files(), origin));
}

std::unique_ptr<Addr2line> ElfBinary::start_addr2line(const Origin* origin) const {
  if (origin == nullptr || origin->paths.addr2line.empty()) return nullptr;
  const auto path = path_for_others(files().dwarf_path(), files().dwarf_offset());
  return path.empty() ? nullptr : std::make_unique<Addr2line>(origin->paths.addr2line, path);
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
  auto function = find(*address);
  if (function) function->start += offset - *address;
  return function;
}

std::optional<Function> ElfBinary::nameless_function_at(std::uint64_t offset) {
  const auto address = segments_.get().address_of(offset);
  if (!address) return std::nullopt;
  const auto range = ranges_.get().at(*address);
  if (!range) return std::nullopt;
  return Function{range->start + offset - *address, range->length};
}

std::optional<Function> ElfBinary::find(std::uint64_t address) {
  auto function = find_named(address);
  if (!may_be_trampoline(address, function)) return function;
  const auto trampoline = signal_trampoline_at(runtime_.get().image, address);
  if (!trampoline || (function && trampoline->start <= address)) return function;
  const auto named = find_named(trampoline->start);
  return named ? named : trampoline;
}

// This keeps nearly all lookups from reading code.
bool ElfBinary::may_be_trampoline(std::uint64_t address,
                                  const std::optional<Function>& holder) const {
  const auto range = holder ? CodeRange{holder->start, holder->length} : ranges_.get().at(address);
  if (!range || (!holder && range->length <= longest_trampoline)) return true;
  // x86's `ret` is a single byte, and so may be sampled there.
  return address + 1 == range->start + range->length &&
         !runtime_.get().image.code_at(address).starts_with('\xc3');
}

std::optional<Function> ElfBinary::find_named(std::uint64_t address) {
  auto function = find_symbol(address);
  // Some linkers have symbols of their own among the stubs.
  if (!function || runtime_.get().has_sections) {
    if (const auto stub = find_stub(address)) return stub;
  }
  if ((!function || function->aliases.front().is_size_guessed) && go_.get()) {
    if (const auto in_go = go_.get()->function_at(address)) return in_go;
  }
  return function;
}

std::optional<Function> ElfBinary::find_stub(std::uint64_t address) {
  const auto holds_it = [&](const Region& region) { return region.holds(address); };
  if (std::ranges::none_of(runtime_.get().plt, holds_it)) return std::nullopt;
  return find_function(stubs_.get(), address, 0);
}

std::optional<Function> ElfBinary::find_symbol(std::uint64_t address) {
  const auto& symbols = symbols_.get();
  auto function = find_function(symbols.table, address, 0);
  if (!function) return std::nullopt;
  // A symbol without a size must not take in the functions whose symbols were stripped.
  if (symbols.has_only_exports && function->aliases.front().is_size_guessed) {
    const auto range = ranges_.get().at(address);
    if (range && range->start > function->start) return std::nullopt;
  }
  // Folded code takes the name of the function whose lines and inlined calls it has.
  if (function->aliases.size() == 1 || !may_be_folded(function->aliases, symbols.linker) ||
      !debug_info_.get()) {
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

// Asks the DWARF, or Go's table where that has no line. A program may have DWARF for its C alone.
template <typename Query>
auto ElfBinary::ask_source(std::uint64_t offset, Query query) {
  using Answer = std::invoke_result_t<Query, DebugInfo&, std::uint64_t>;
  const auto address = segments_.get().address_of(offset);
  if (!address) return Answer();
  if (const auto& program = addr2line_.get()) return query(*program, *address);
  const auto& dwarf = debug_info_.get();
  if (const auto& go = go_.get(); go && go->holds(*address)) {
    if (!dwarf || dwarf->ask(*address, &DebugInfo::line_at).path.empty())
      return query(*go, *address);
  }
  return dwarf ? dwarf->ask(*address, query) : Answer();
}

std::vector<std::string_view> ElfBinary::inlined_calls_at(std::uint64_t offset) {
  return ask_source(offset, [](auto& source, auto at) { return source.inlined_calls_at(at); });
}

SourceLine ElfBinary::call_site(std::uint64_t offset, std::size_t call) {
  return ask_source(offset, [&](auto& source, auto at) { return source.call_site(at, call); });
}

std::uint32_t ElfBinary::line_of_callee(std::uint64_t offset, std::size_t call) {
  return ask_source(offset, [&](auto& source, auto at) { return source.line_of_callee(at, call); });
}

SourceLine ElfBinary::line_at(std::uint64_t offset) {
  return ask_source(offset, [](auto& source, auto at) { return source.line_at(at); });
}

std::vector<SourceFrame> ElfBinary::frames_at(std::uint64_t offset) {
  return ask_source(offset, [](auto& source, auto at) { return source.frames_at(at); });
}

const SourceStamp* ElfBinary::source_stamp(std::uint64_t offset, std::string_view path) {
  return ask_source(offset, [&](auto& source, auto at) { return source.source_stamp(at, path); });
}

Code ElfBinary::code_of(const Function& function) {
  const auto& runtime = runtime_.get();
  const auto address = segments_.get().address_of(function.start);
  if (!runtime.file) throw MissingCode(why_no_code());
  symbols_.get();
  const std::scoped_lock lock(libelf_mutex_);
  const auto* section = address ? section_at(*runtime.file, *address) : nullptr;
  std::string_view bytes;
  if (address && section != nullptr) {
    bytes = section->bytes().substr(*address - section->header.sh_addr);
  } else if (address && !runtime.has_sections) {
    bytes = runtime.image.code_at(*address);
  }
  if (!address || bytes.empty())
    throw MissingCode(files().runtime_path + " has symbols without their code");
  const auto& marks = marks_.get();
  auto first = std::ranges::upper_bound(marks, *address, {}, &ContentMark::address);
  const auto end = std::ranges::lower_bound(first, marks.end(), *address + function.length, {},
                                            &ContentMark::address);
  if (first != marks.begin()) --first;
  return {std::string(bytes.substr(0, function.length)),
          *address,
          std::string(section != nullptr ? section->name : ""),
          runtime.file->header().e_machine,
          has_big_endian_code(runtime.file->header()),
          {first, end},
          [this](std::uint64_t target) { return find(target); },
          path_for_others(files().runtime_path, files().image_offset)};
}

}  // namespace perfhost::symbols
