// The tables by which a file tells its functions, besides its symbols and DWARF.
#include <cstdlib>

#include "engine/symbols/elf/elf_symbols.hpp"
#include "engine/symbols/elf/plt_symbols.hpp"
#include "engine/symbols/elf/signal_trampoline.hpp"
#include "support/go_program.hpp"
#include "support/go_table.hpp"
#include "targets.hpp"

namespace perfhost::fuzz {

bool parse_go_table(std::string_view input) {
  const auto table = GoTable::find(input);
  if (!table) return false;
  for (std::size_t index = 0; index < std::min<std::size_t>(table->function_count(), 16); ++index) {
    const auto function = table->function(index);
    if (!function) continue;
    for (const std::uint64_t address : {function->entry, function->entry + function->size / 2}) {
      table->function_at(address);
      table->sp_delta(*function, address);
      if (table->frames_at(*function, address).back().function != function->name) std::abort();
    }
  }
  return true;
}

Seeds go_table_seeds() {
  Seeds seeds;
  for (const int release : {16, 18, 20, 26}) seeds.push_back(test::GoProgram(release).bytes());
  return seeds;
}

// Unwinding ranges, dynamic symbols, stubs and trampolines.
bool parse_loaded_image(std::string_view input) {
  using namespace symbols;
  const auto file = ElfFile::from_memory(input);
  if (!file) return false;
  const LoadedImage image(*file);
  const auto* frames = file->section(".eh_frame");
  const FunctionRanges ranges(
      image, frames != nullptr ? Region{frames->header.sh_addr, frames->bytes()} : Region());
  SymbolTable exports;
  add_dynamic_symbols(DynamicTables(*file, image).symbols(), image, ranges, exports);
  exports.seal();
  const auto stubs = read_plt_symbols(*file, image, nullptr);
  bool has_stub = false;
  for (std::uint64_t address = 0; address < input.size(); address += 8) {
    signal_trampoline_at(image, address);
    has_stub |= !stubs.aliases_at(address).empty();
    const auto range = ranges.at(address);
    if (range && range->length > image.code_at(range->start).size()) std::abort();
  }
  return has_stub && ranges.at(exports.start_of("exported")).has_value();
}

Seeds loaded_image_seeds() {
  const auto whole = kernel::read_file(SEED_LIBRARY).value_or("");
  auto without_sections = whole;
  without_sections.replace(offsetof(Elf64_Ehdr, e_shoff), 8, 8, '\0');
  without_sections.replace(offsetof(Elf64_Ehdr, e_shnum), 4, 4, '\0');
  auto without_index = whole;
  without_index.at(whole.find("\x50\xe5\x74\x64")) = 0;  // PT_GNU_EH_FRAME
  return {whole, without_sections, without_index};
}

}  // namespace perfhost::fuzz
