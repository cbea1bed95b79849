#include "engine/probes/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/plugin.hpp>

#include "engine/probes/refusal.hpp"
#include "engine/symbols/dwarf/debug_info.hpp"
#include "engine/symbols/elf/elf_symbols.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::probes {

namespace fs = std::filesystem;

Program::Program(kernel::ProbeKind kind, std::string name, symbols::LocatedFiles files,
                 Demangle demangle)
    : kind_(kind),
      name_(std::move(name)),
      files_(std::move(files)),
      demangle_(std::move(demangle)),
      file_(files_.open_runtime()),
      debug_file_(files_.open_debug()) {
  for (const auto* each : {&file_, &debug_file_}) {
    if (!*each) continue;
    add_symbols(**each);
    symbols::add_elf_symbols(**each, SHT_SYMTAB, *table_);
  }
  sort_symbols();
  table_->seal();
}

Program Program::open(const std::string& path, const symbols::Origin& origin, Demangle demangle) {
  std::error_code error;
  if (!fs::exists(fs::status(path, error)))
    throw Error(fmt::format("cannot open {}: {}", path, error.message()));
  // Links in /proc lead to files that no path does: those of containers, and deleted ones.
  std::string real = fs::canonical(path, error);
  if (!fs::equivalent(real, path, error)) real = fs::absolute(path);
  const auto file = symbols::ElfFile::open(real);
  if (!file || (file->header().e_type != ET_EXEC && file->header().e_type != ET_DYN)) {
    throw Error(path + " is not a readable ELF program or library");
  }
  symbols::LocatedFiles files{.runtime_path = real};
  auto located = symbols::locate({real, file->build_id()}, origin);
  files.debug_path = std::move(located.debug_path);
  files.shared_debug_path = std::move(located.shared_debug_path);
  // The kernel cannot be given a path with a blank, but it follows a link to one.
  return {kernel::ProbeKind::user, kernel::is_probe_word(real) ? real : fs::absolute(path).string(),
          std::move(files), std::move(demangle)};
}

Program Program::open_kernel(const std::string& module, const symbols::Origin& origin,
                             Demangle demangle) {
  Program program(kernel::ProbeKind::kernel, module.empty() ? "the kernel" : module,
                  module.empty() ? symbols::locate_kernel_image(origin) : symbols::LocatedFiles(),
                  std::move(demangle));
  program.module_ = module;
  if (!program.file_) program.add_kernel_symbols(origin.here);
  if (program.symbols_.empty()) {
    throw Error(module.empty() ? "the kernel's symbols cannot be read"
                               : fmt::format("no module '{}' is loaded", module));
  }
  return program;
}

void Program::add_symbols(const symbols::ElfFile& file) {
  for (const auto& list : file.sections()) {
    if (list.header.sh_type != SHT_SYMTAB && list.header.sh_type != SHT_DYNSYM) continue;
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(list.data(), index, &symbol) != nullptr; ++index) {
      const char* text = elf_strptr(file.get(), list.header.sh_link, symbol.st_name);
      const std::string_view name = text != nullptr ? text : "";
      const int type = GELF_ST_TYPE(symbol.st_info);
      const bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
      if (name.empty() || symbol.st_shndx == SHN_UNDEF ||
          (!is_function && type != STT_OBJECT && name != "_text")) {
        continue;
      }
      symbols_.push_back({std::string(name.substr(0, name.find('@'))), symbol.st_value,
                          symbol.st_size, is_function, type == STT_GNU_IFUNC});
    }
  }
}

void Program::add_kernel_symbols(const kernel::Machine& machine) {
  const auto text = kernel::text_of(machine.kallsyms_path());
  const auto wanted = module_.empty() ? "" : "[" + module_ + "]";
  for (TextScanner lines(text); !lines.done();) {
    TextScanner line(lines.line());
    const std::uint64_t address = line.number(16);
    const auto type = line.word();
    const auto name = line.word();
    if (type.find_first_of("tTwW") != 0 || line.word() != wanted) continue;
    // Where the kernel hides addresses, any that tell functions apart will do.
    symbols_.push_back({std::string(name), address != 0 ? address : symbols_.size() << 20});
  }
  sort_symbols();
}

void Program::sort_symbols() {
  const auto key = [](const Symbol& symbol) { return std::tie(symbol.address, symbol.name); };
  std::ranges::sort(symbols_, {}, key);
  symbols_.erase(std::ranges::unique(symbols_, {}, key).begin(), symbols_.end());
}

// Of aliases, the last in order: "malloc" rather than "__libc_malloc".
const Symbol* Program::symbol_at(std::uint64_t address, bool is_function) const {
  auto next = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  while (next != symbols_.begin()) {
    const auto& symbol = *--next;
    if (symbol.is_function != is_function) continue;
    return symbol.size == 0 || address - symbol.address < symbol.size ? &symbol : nullptr;
  }
  return nullptr;
}

const Symbol* Program::function_at(std::uint64_t address) const { return symbol_at(address, true); }

const Symbol* Program::symbol_named(std::string_view name) const {
  if (std::ranges::count(symbols_, name, &Symbol::name) != 1) return nullptr;
  return &*std::ranges::find(symbols_, name, &Symbol::name);
}

std::span<const symbols::RawSymbol> Program::folded_at(std::uint64_t address) const {
  if (!file_) return {};
  const auto aliases = table_->aliases_at(address);
  const auto linker = symbols::linker_of(debug_file_ ? *debug_file_ : *file_);
  return symbols::may_be_folded(aliases, linker) ? aliases : decltype(aliases)();
}

SourceIndex* Program::sources() {
  if (sources_) return sources_.get();
  if (auto file = symbols::DwarfFile::open(files_)) {
    sources_ = std::make_unique<SourceIndex>(
        std::move(*file),
        [table = table_.get()](auto address) { return table->aliases_at(address); },
        symbols::build_time_of(files_, {}));
  }
  return sources_.get();
}

SourceIndex& Program::require_sources(std::string_view purpose) {
  if (auto* index = sources()) return *index;
  throw Refusal(Refusal::Cause::no_debug_info, is_kernel() ? module_ : name_,
                fmt::format("{} need debug information, and {}", purpose,
                            !module_.empty() ? "that of modules is not read"
                            : is_kernel()    ? "no vmlinux with it was found: name one with -k"
                                          : name_ + " has none: build it with -g, or install its "
                                                    "debug package"));
}

const symbols::ElfSection* Program::section_at(std::uint64_t address) const {
  if (!file_) return nullptr;
  for (const auto& section : file_->sections()) {
    if ((section.header.sh_flags & SHF_ALLOC) != 0 && section.has_contents() &&
        address - section.header.sh_addr < section.header.sh_size) {
      return &section;
    }
  }
  return nullptr;
}

std::optional<std::uint64_t> Program::offset_of(std::uint64_t address) const {
  GElf_Phdr segment;
  for (int index = 0; file_ && gelf_getphdr(file_->get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
      return address - segment.p_vaddr + segment.p_offset;
    }
  }
  return std::nullopt;
}

std::string_view Program::code_at(std::uint64_t address) const {
  const auto* section = section_at(address);
  if (section == nullptr || (section->header.sh_flags & SHF_EXECINSTR) == 0) return {};
  const auto bytes = section->bytes();
  return bytes.substr(std::min(bytes.size(), address - section->header.sh_addr));
}

// The kernel moves itself at boot, and refuses a name that two symbols share.
std::string Program::kernel_address(std::uint64_t address, bool is_code) const {
  const auto* symbol = symbol_at(address, is_code);
  if (symbol == nullptr || symbol_named(symbol->name) == nullptr) symbol = symbol_named("_text");
  if (symbol == nullptr || symbol->address > address) {
    throw Error(fmt::format("no symbol of {} tells where {:#x} is", name_, address));
  }
  return fmt::format("{}+{}", symbol->name, address - symbol->address);
}

std::string Program::place_of(std::uint64_t address) const {
  if (is_kernel()) return (module_.empty() ? "" : module_ + ":") + kernel_address(address, true);
  const auto offset = offset_of(address);
  if (!offset) throw Error(fmt::format("{} has no code at {:#x}", name_, address));
  if (!kernel::is_probe_word(name_)) {
    throw Error(fmt::format(
        "the kernel takes no path with a blank or '#': give -x a symbolic link to '{}'", name_));
  }
  return fmt::format("{}:{:#x}", name_, *offset);
}

// The kernel takes an offset in the file, and moves it as far as the probed code was moved.
std::string Program::memory_at(std::uint64_t address, std::uint64_t probed_address) const {
  if (is_kernel()) return "@" + kernel_address(address, false);
  return fmt::format("@+{:#x}", address - probed_address + offset_of(probed_address).value_or(0));
}

}  // namespace perfhost::probes
