#include "engine/symbols/elf/plt_symbols.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "engine/symbols/elf/elf_symbols.hpp"
#include "engine/symbols/elf/plt_stubs.hpp"

namespace perfhost::symbols {
namespace {

// A word of the global offset table, and what the loader will put there.
struct Slot {
  std::uint64_t address = 0;
  const char* name = nullptr;  // Null for an indirect function, which is known by its resolver.
  std::uint64_t resolver = 0;
  bool is_for_plt_alone = true;  // If not, other code may jump through it too.
};

struct SlotKinds {
  std::uint16_t machine;
  std::uint32_t jump;
  std::uint32_t indirect;
  std::uint32_t shared;
};

constexpr auto slot_kinds = std::to_array<SlotKinds>(
    {{EM_X86_64, R_X86_64_JUMP_SLOT, R_X86_64_IRELATIVE, R_X86_64_GLOB_DAT},
     {EM_386, R_386_JMP_SLOT, R_386_IRELATIVE, R_386_GLOB_DAT},
     {EM_AARCH64, R_AARCH64_JUMP_SLOT, R_AARCH64_IRELATIVE, R_AARCH64_GLOB_DAT},
     {EM_ARM, R_ARM_JUMP_SLOT, R_ARM_IRELATIVE, R_ARM_GLOB_DAT},
     {EM_RISCV, R_RISCV_JUMP_SLOT, R_RISCV_IRELATIVE, R_RISCV_JUMP_SLOT}});

bool read_relocation(Elf_Data* list, int index, GElf_Rela& relocation) {
  if (list == nullptr) return false;
  if (list->d_type == ELF_T_RELA) return gelf_getrela(list, index, &relocation) != nullptr;
  GElf_Rel plain;
  if (gelf_getrel(list, index, &plain) == nullptr) return false;
  relocation = {plain.r_offset, plain.r_info, 0};
  return true;
}

void add_slots(const RelocationList& list, const LoadedImage& image, std::vector<Slot>& slots) {
  const auto* kinds = std::ranges::find(slot_kinds, image.header().e_machine, &SlotKinds::machine);
  if (kinds == slot_kinds.end()) return;
  GElf_Rela each;
  for (int index = 0; read_relocation(list.relocations, index, each); ++index) {
    const auto type = GELF_R_TYPE(each.r_info);
    if (type == kinds->indirect) {
      const auto content = image.bytes_at(each.r_offset).substr(0, image.pointer_size());
      const bool has_addend = list.relocations->d_type == ELF_T_RELA;
      slots.push_back(
          {each.r_offset, nullptr,
           has_addend ? static_cast<std::uint64_t>(each.r_addend) : image.number_in(content)});
    } else if (type == kinds->jump || type == kinds->shared) {
      GElf_Sym symbol{};
      gelf_getsym(list.symbols.symbols, static_cast<int>(GELF_R_SYM(each.r_info)), &symbol);
      if (const char* name = list.symbols.name_of(symbol))
        slots.push_back({each.r_offset, name, 0, type == kinds->jump});
    }
  }
}

RelocationList relocations_in(const ElfFile& file, const ElfSection& section) {
  const auto sections = file.sections();
  const auto link = section.header.sh_link;
  return {section.data(), link < sections.size() ? symbols_in(file, sections[link]) : SymbolList()};
}

// Sorted by address. Linkers do not agree on which list has those of indirect functions.
std::vector<Slot> read_slots(const ElfFile& file, const LoadedImage& image) {
  std::vector<Slot> slots;
  for (const auto& section : file.sections()) {
    const auto& header = section.header;
    if ((header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
        (header.sh_flags & SHF_ALLOC) != 0) {
      add_slots(relocations_in(file, section), image, slots);
    }
  }
  if (!has_loaded_sections(file)) {
    const DynamicTables tables(file, image);
    add_slots(tables.plt_relocations(), image, slots);
    add_slots(tables.other_relocations(), image, slots);
    std::erase_if(slots, [](const Slot& each) { return !each.is_for_plt_alone; });
  }
  std::ranges::stable_sort(slots, {}, &Slot::address);
  return slots;
}

const Slot* slot_at(std::span<const Slot> slots, std::uint64_t address) {
  const auto found = std::ranges::lower_bound(slots, address, {}, &Slot::address);
  return found != slots.end() && found->address == address ? &*found : nullptr;
}

// Without sections, only the usual first stub shows that ebx points where the loader is told.
std::optional<std::uint64_t> got_by_first_stub(const ElfFile& file, const LoadedImage& image) {
  constexpr std::string_view first_stub("\xff\xb3\4\0\0\0\xff\xa3\x08\0\0\0", 12);
  for (const auto& code : image.code_segments()) {
    if (code.bytes.find(first_stub) != first_stub.npos) return DynamicTables(file, image).plt_got();
  }
  return std::nullopt;
}

// Linkers differ in where ebx points. Only the right place gives each stub a slot.
std::optional<std::uint64_t> find_got(const ElfFile& file, const LoadedImage& image,
                                      std::span<const PltStub> stubs, std::span<const Slot> slots) {
  std::vector<std::uint64_t> places;
  for (const auto* name : {".got.plt", ".got"}) {
    if (const auto* section = file.section(name)) places.push_back(section->header.sh_addr);
  }
  if (places.empty()) return got_by_first_stub(file, image);
  return std::ranges::max(places, {}, [&](std::uint64_t got) {
    return std::ranges::count_if(stubs, [&](const PltStub& stub) {
      return stub.is_from_got && slot_at(slots, got + stub.slot) != nullptr;
    });
  });
}

using StubsAndSlots = std::vector<std::pair<PltStub, Slot>>;

StubsAndSlots match_decoded_stubs(const ElfFile& file, const LoadedImage& image) {
  std::vector<PltStub> stubs;
  for (const auto& region : plt_regions(file, image))
    decode_stubs(file.header().e_machine, region, stubs);
  const auto slots = read_slots(file, image);
  const auto got = std::ranges::any_of(stubs, &PltStub::is_from_got)
                       ? find_got(file, image, stubs, slots)
                       : std::nullopt;
  StubsAndSlots matches;
  for (const auto& stub : stubs) {
    if (stub.is_from_got && !got) continue;
    if (const auto* slot = slot_at(slots, stub.slot + (stub.is_from_got ? got.value_or(0) : 0)))
      matches.emplace_back(stub, *slot);
  }
  return matches;
}

// Elsewhere the stubs follow a header, in the order of their relocations.
StubsAndSlots match_stubs_in_order(const ElfFile& file, const LoadedImage& image) {
  const std::map<int, std::pair<std::uint64_t, std::uint32_t>> header_and_stub_sizes = {
      {EM_ARM, {20, 12}}, {EM_RISCV, {32, 16}}};
  const auto sizes = header_and_stub_sizes.find(file.header().e_machine);
  const auto* section = file.section(".plt");
  const auto* list = file.section(file.section(".rela.plt") != nullptr ? ".rela.plt" : ".rel.plt");
  if (section == nullptr || list == nullptr || sizes == header_and_stub_sizes.end()) return {};
  std::vector<Slot> slots;
  add_slots(relocations_in(file, *list), image, slots);
  StubsAndSlots matches;
  auto [offset, stub_size] = sizes->second;
  for (const auto& slot : slots) {
    if (offset + stub_size > section->header.sh_size) break;
    matches.emplace_back(PltStub{section->header.sh_addr + offset, stub_size}, slot);
    offset += stub_size;
  }
  return matches;
}

// The symbol of an indirect function is at its resolver. If its address is taken, a linker may
// make that an ordinary function at the stub.
class IndirectNames {
 public:
  explicit IndirectNames(const StubsAndSlots& matches) {
    for (const auto& [stub, slot] : matches) {
      if (slot.name != nullptr) continue;
      best_[{slot.resolver, STT_GNU_IFUNC}];
      best_[{stub.start, STT_FUNC}];
    }
  }

  bool are_wanted() const { return !best_.empty(); }

  void look_in(const SymbolList& list) {
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(list.symbols, index, &symbol) != nullptr; ++index) {
      const auto wanted = best_.find({symbol.st_value, GELF_ST_TYPE(symbol.st_info)});
      const char* whole = wanted != best_.end() ? list.name_of(symbol) : nullptr;
      if (whole == nullptr) continue;
      // Without a version, or the ending by which mold names its stubs.
      std::string_view name = whole;
      name = name.substr(0, std::min(name.find('@'), name.find("$plt")));
      wanted->second =
          std::max(wanted->second,
                   {binding_of(symbol), SIZE_MAX - name.find_first_not_of('_'), name.size(), name});
    }
  }

  std::string of(const PltStub& stub, const Slot& slot) const {
    for (const Place& place : {Place(slot.resolver, STT_GNU_IFUNC), Place(stub.start, STT_FUNC)}) {
      if (const auto name = std::get<std::string_view>(best_.at(place)); !name.empty())
        return std::string(name);
    }
    return fmt::format("*ABS*+{:#x}", slot.resolver);  // As objdump has it.
  }

 private:
  using Place = std::pair<std::uint64_t, int>;  // With the type of the symbol.
  // Ranked as the aliases of any function are.
  using Candidate = std::tuple<Binding, std::size_t, std::size_t, std::string_view>;

  std::map<Place, Candidate> best_;
};

}  // namespace

std::vector<Region> plt_regions(const ElfFile& file, const LoadedImage& image) {
  if (!has_loaded_sections(file)) return image.code_segments();
  std::vector<Region> regions;
  for (const auto* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    if (const auto* section = file.section(name))
      regions.push_back({section->header.sh_addr, section->bytes()});
  }
  return regions;
}

SymbolTable read_plt_symbols(const ElfFile& file, const LoadedImage& image, const ElfFile* debug) {
  const auto matches = can_decode_stubs(file.header().e_machine)
                           ? match_decoded_stubs(file, image)
                           : match_stubs_in_order(file, image);
  IndirectNames indirect(matches);
  if (indirect.are_wanted()) {
    if (debug != nullptr) indirect.look_in(symbols_of_type(*debug, SHT_SYMTAB));
    indirect.look_in(symbols_of_type(file, SHT_SYMTAB));
    indirect.look_in(has_loaded_sections(file) ? symbols_of_type(file, SHT_DYNSYM)
                                               : DynamicTables(file, image).symbols());
  }
  SymbolTable table;
  for (const auto& [stub, slot] : matches) {
    const auto name = slot.name != nullptr ? slot.name : indirect.of(stub, slot);
    table.add({stub.start, table.keep(name + "@plt"), stub.size, Binding::global});
  }
  table.seal();
  return table;
}

}  // namespace perfhost::symbols
