#include <fmt/format.h>

#include <boost/endian/conversion.hpp>
#include <map>

#include "abi/bytes.hpp"
#include "engine/symbols/elf/elf_symbols.hpp"

namespace perfhost::symbols {
namespace {

// The address of a slot in the global offset table, and the function that it will point to.
using Slots = std::vector<std::pair<std::uint64_t, std::string>>;

bool read_relocation(const ElfSection& section, int index, GElf_Rela& relocation) {
  if (section.header.sh_type == SHT_RELA) {
    return gelf_getrela(section.data(), index, &relocation) != nullptr;
  }
  GElf_Rel plain;
  if (gelf_getrel(section.data(), index, &plain) == nullptr) return false;
  relocation = {plain.r_offset, plain.r_info, 0};
  return true;
}

Slots read_slots(const ElfFile& file, std::string_view section_name, auto wanted_type) {
  Slots slots;
  const auto* section = file.section(section_name);
  if (section == nullptr || section->header.sh_link >= file.sections().size()) return slots;
  const auto& symbols = file.sections()[section->header.sh_link];
  GElf_Rela relocation;
  for (int index = 0; read_relocation(*section, index, relocation); ++index) {
    if (!wanted_type(GELF_R_TYPE(relocation.r_info))) continue;
    const auto number = static_cast<int>(GELF_R_SYM(relocation.r_info));
    GElf_Sym symbol;
    const char* name = number != 0 && gelf_getsym(symbols.data(), number, &symbol) != nullptr
                           ? elf_strptr(file.get(), symbols.header.sh_link, symbol.st_name)
                           : nullptr;
    // A slot without a symbol is filled by an indirect function. This is objdump's name for it.
    slots.emplace_back(relocation.r_offset,
                       name != nullptr ? name : fmt::format("*ABS*+{:#x}", relocation.r_addend));
  }
  return slots;
}

void add_stub(SymbolTable& table, std::uint64_t start, std::uint64_t size,
              const std::string& name) {
  table.add({start, table.keep(name + "@plt"), static_cast<std::uint32_t>(size), Binding::global});
}

// Linkers order and pad their stubs differently, but each jumps through its own slot.
void add_x86_64_stubs(const ElfFile& file, const Slots& lazy_slots, SymbolTable& table) {
  const auto eager_slots =
      read_slots(file, ".rela.dyn", [](auto type) { return type == R_X86_64_GLOB_DAT; });
  std::map slots(eager_slots.begin(), eager_slots.end());
  slots.insert(lazy_slots.begin(), lazy_slots.end());
  constexpr std::string_view jump = "\xff\x25";  // jmp *disp32(%rip)
  constexpr std::size_t jump_size = 6;
  for (const auto* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    const auto* section = file.section(name);
    if (section == nullptr) continue;
    const auto code = section->bytes();
    const bool is_short = code.starts_with(jump) && code.substr(0, 8).ends_with("\x66\x90");
    const std::size_t stub_size = is_short || section->header.sh_entsize == 8 ? 8 : 16;
    for (std::size_t offset = 0; offset < code.size(); offset += stub_size) {
      const auto stub = code.substr(offset, stub_size);
      const auto at = stub.find(jump);
      if (at == std::string_view::npos || at + jump_size > stub.size()) continue;
      const std::uint64_t start = section->header.sh_addr + offset;
      const auto distance = kernel::load<std::int32_t>(&stub[at + 2], kernel::ByteOrder::native);
      const auto slot = slots.find(start + at + jump_size + static_cast<std::uint64_t>(distance));
      if (slot != slots.end()) add_stub(table, start, stub_size, slot->second);
    }
  }
}

// With branch protection a stub grows from four instructions to six, and may start with `bti c`.
// Each loads its slot with `adrp x16` and `ldr x17, [x16, #OFFSET]`.
void add_aarch64_stubs(const ElfFile& file, const Slots& lazy_slots, SymbolTable& table) {
  const std::map slots(lazy_slots.begin(), lazy_slots.end());
  constexpr std::uint32_t landing_pad = 0xd503245f;
  for (const auto* name : {".plt", ".iplt"}) {
    const auto* section = file.section(name);
    if (section == nullptr) continue;
    const auto code = section->bytes();
    const auto word = [&](std::size_t offset) {
      return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(&code[offset]));
    };
    std::vector<std::pair<std::uint64_t, std::uint64_t>> starts_and_slots;
    for (std::size_t offset = 0; offset + 8 <= code.size(); offset += 4) {
      const std::uint32_t page = word(offset);
      const std::uint32_t load = word(offset + 4);
      if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) continue;
      const std::uint32_t pages = (page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3);
      const auto distance = std::int64_t{static_cast<std::int32_t>(pages << 11)} * 2;
      const std::uint64_t address = section->header.sh_addr + offset;
      starts_and_slots.emplace_back(
          address - (offset != 0 && word(offset - 4) == landing_pad ? 4 : 0),
          (address & ~std::uint64_t{0xfff}) + static_cast<std::uint64_t>(distance) +
              std::uint64_t{load >> 10 & 0xfff} * 8);
    }
    std::uint64_t end = section->header.sh_addr + code.size();
    for (; !starts_and_slots.empty(); starts_and_slots.pop_back()) {
      const auto [start, slot] = starts_and_slots.back();
      if (const auto named = slots.find(slot); named != slots.end())
        add_stub(table, start, std::min<std::uint64_t>(end - start, 24), named->second);
      end = start;
    }
  }
}

// Elsewhere the stubs follow a header, in the order of their relocations.
void add_stubs_in_order(const ElfFile& file, const Slots& slots, SymbolTable& table) {
  const auto machine = file.header().e_machine;
  const std::map<int, std::pair<std::uint64_t, std::uint64_t>> header_and_stub_sizes = {
      {EM_386, {16, 16}}, {EM_ARM, {20, 12}}, {EM_RISCV, {32, 16}}};
  const auto sizes = header_and_stub_sizes.find(machine);
  const auto* section = file.section(".plt");
  if (section == nullptr || sizes == header_and_stub_sizes.end()) return;
  auto [offset, stub_size] = sizes->second;
  for (const auto& [slot, name] : slots) {
    if (offset + stub_size > section->header.sh_size) break;
    add_stub(table, section->header.sh_addr + offset, stub_size, name);
    offset += stub_size;
  }
}

}  // namespace

void add_plt_symbols(const ElfFile& file, SymbolTable& table) {
  const auto* relocations = file.section(".rela.plt") != nullptr ? ".rela.plt" : ".rel.plt";
  const auto slots = read_slots(file, relocations, [](auto /*type*/) { return true; });
  if (file.header().e_machine == EM_X86_64) {
    add_x86_64_stubs(file, slots, table);
  } else if (file.header().e_machine == EM_AARCH64) {
    add_aarch64_stubs(file, slots, table);
  } else {
    add_stubs_in_order(file, slots, table);
  }
}

}  // namespace perfhost::symbols
