#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "engine/symbols/binary.hpp"
#include "engine/symbols/elf/elf_file.hpp"

namespace perfhost::symbols {

// The code in a module's file, laid out as the kernel loads it. Offsets count from the start of the
// module in memory. Any thread may ask.
class ModuleFile {
 public:
  struct Section {
    std::string name;
    std::size_t index;
    std::uint64_t start;
    std::uint64_t size;
  };

  static std::unique_ptr<ModuleFile> open(const std::string& path);  // Null if it cannot be read.
  explicit ModuleFile(ElfFile file);

  const Section* section_at(std::uint64_t offset) const;
  std::optional<Function> function_at(std::uint64_t offset) const;
  // Its calls lead where the kernel makes them lead. Throws MissingCode.
  Code code_of(const Function& function);

 private:
  void lay_out_sections();
  void read_symbols(const ElfSection& table);
  void relocate(Code& code, const Section& section, const ElfSection& relocations) const;

  ElfFile file_;
  std::vector<Section> sections_;
  std::uint64_t end_ = 0;
  SymbolTable functions_;
  SymbolTable others_;                           // At addresses past the end, which are made up.
  std::map<std::size_t, std::uint64_t> places_;  // By the index of a symbol.
  std::mutex libelf_mutex_;
};

}  // namespace perfhost::symbols
