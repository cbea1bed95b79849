#pragma once

#include "engine/probes/source_index.hpp"
#include "engine/symbols/elf/locator.hpp"
#include "system/probe_events.hpp"

namespace perfhost::probes {

struct Symbol {
  std::string name;  // Without a version.
  std::uint64_t address = 0;
  std::uint64_t size = 0;  // 0 if it is not known.
  bool is_function = true;
  bool is_indirect = false;  // It is called once, to choose the function that serves.
};

using Demangle = std::function<std::string(std::string_view)>;

// What is probed: a program, a library, the kernel or one of its modules. Addresses are those of
// its ELF file, or of kallsyms if it has none.
class Program {
 public:
  // These throw Error.
  static Program open(const std::string& path, const symbols::Origin& origin, Demangle demangle);
  // The image is used if it has the origin's build id, or if the origin has none.
  static Program open_kernel(const std::string& module, const symbols::Origin& origin,
                             Demangle demangle);

  kernel::ProbeKind kind() const { return kind_; }
  bool is_kernel() const { return kind_ == kernel::ProbeKind::kernel; }
  const std::string& name() const { return name_; }  // The path of a program.
  const symbols::ElfFile* file() const { return file_ ? &*file_ : nullptr; }
  unsigned machine() const { return file_ ? file_->header().e_machine : EM_NONE; }

  const std::vector<Symbol>& symbols() const { return symbols_; }  // By address.
  const Symbol* function_at(std::uint64_t address) const;
  const Symbol* symbol_named(std::string_view name) const;  // Null unless there is just one.
  std::string plain_name(const Symbol& symbol) const { return demangle_(symbol.name); }
  // The names of the functions that may have been folded into the one at the address.
  std::span<const symbols::RawSymbol> folded_at(std::uint64_t address) const;

  SourceIndex* sources();  // Null without DWARF.
  SourceIndex& require_sources(std::string_view purpose);

  std::optional<std::uint64_t> offset_of(std::uint64_t address) const;  // In the file.
  std::string_view code_at(std::uint64_t address) const;  // To the end of its section.
  // These two are in the syntax of tracefs.
  std::string place_of(std::uint64_t address) const;
  std::string memory_at(std::uint64_t address, std::uint64_t probed_address) const;

 private:
  Program(kernel::ProbeKind kind, std::string name, symbols::LocatedFiles files, Demangle demangle);

  void add_symbols(const symbols::ElfFile& file);
  void add_kernel_symbols(const kernel::Machine& machine);
  void sort_symbols();
  const Symbol* symbol_at(std::uint64_t address, bool is_function) const;
  std::string kernel_address(std::uint64_t address, bool is_code) const;
  const symbols::ElfSection* section_at(std::uint64_t address) const;

  kernel::ProbeKind kind_;
  std::string name_;
  std::string module_;
  symbols::LocatedFiles files_;
  Demangle demangle_;
  std::optional<symbols::ElfFile> file_;
  std::optional<symbols::ElfFile> debug_file_;
  std::vector<Symbol> symbols_;
  std::unique_ptr<symbols::SymbolTable> table_ = std::make_unique<symbols::SymbolTable>();
  std::unique_ptr<SourceIndex> sources_;
};

}  // namespace perfhost::probes
