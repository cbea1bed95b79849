#include "engine/unwind/code_image.hpp"

#include <algorithm>

namespace perfhost::unwind {
namespace {

const char* name_of_symbol(const symbols::ElfFile& file, const symbols::ElfSection& table,
                           const GElf_Sym& symbol) {
  const char* name = elf_strptr(file.get(), table.header.sh_link, symbol.st_name);
  return name != nullptr ? name : "";
}

std::optional<GElf_Rela> relocation_at(const symbols::ElfSection& section, Elf_Data* data,
                                       int index) {
  GElf_Rela with_addend;
  GElf_Rel plain;
  if (section.header.sh_type == SHT_RELA) {
    if (gelf_getrela(data, index, &with_addend) != nullptr) return with_addend;
  } else if (gelf_getrel(data, index, &plain) != nullptr) {
    return GElf_Rela{plain.r_offset, plain.r_info, 0};
  }
  return std::nullopt;
}

bool is_relative_relocation(std::uint16_t machine, std::uint64_t type) {
  return type == (machine == EM_AARCH64 ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE);
}

}  // namespace

CodeImage::CodeImage(const symbols::ElfFile& file) : file_(&file), entry_(file.header().e_entry) {
  std::size_t size = 0;
  const char* start = elf_rawfile(file.get(), &size);
  if (start == nullptr || file.header().e_ident[EI_DATA] != ELFDATA2LSB) return;
  constexpr std::size_t most_segments = 64;
  GElf_Phdr header;
  for (int index = 0; gelf_getphdr(file.get(), index, &header) != nullptr; ++index) {
    if (header.p_type != PT_LOAD || header.p_offset >= size) continue;
    add_segment({header.p_vaddr,
                 std::string_view(start, size).substr(header.p_offset, header.p_filesz),
                 (header.p_flags & PF_X) != 0,
                 (header.p_flags & PF_W) != 0 || file.header().e_type == ET_EXEC});
    if (segments_.size() >= most_segments) break;
  }
  for (const auto* name : {".got", ".got.plt"}) {
    if (const auto* section = file.section(name)) offset_table_ = section->header.sh_addr;
  }
}

// Some linkers map constants with the code, and only the sections tell them apart.
void CodeImage::add_segment(const Segment& segment) {
  std::uint64_t first = segment.bytes.size();
  std::uint64_t end = 0;
  for (const auto& section : file_->sections()) {
    const std::uint64_t offset = section.header.sh_addr - segment.address;
    if ((section.header.sh_flags & SHF_EXECINSTR) == 0 || offset >= segment.bytes.size()) continue;
    first = std::min(first, offset);
    end = std::max(end, offset + segment.bytes.substr(offset, section.header.sh_size).size());
  }
  if (!segment.is_code || end <= first) return segments_.push_back(segment);
  const auto add_part = [&](std::uint64_t from, std::uint64_t to, bool is_code) {
    if (from != to)
      segments_.push_back({segment.address + from, segment.bytes.substr(from, to - from), is_code,
                           segment.has_pointers});
  };
  add_part(first, end, true);
  add_part(0, first, false);
  add_part(end, segment.bytes.size(), false);
}

std::string_view CodeImage::bytes_at(std::uint64_t address) const {
  const auto* segment = segment_at(address);
  return segment != nullptr ? segment->bytes.substr(address - segment->address) : "";
}

std::string_view CodeImage::code_at(std::uint64_t address) const {
  const auto* segment = segment_at(address);
  if (segment == nullptr || !segment->is_code) return {};
  return segment->bytes.substr(address - segment->address);
}

std::string_view CodeImage::code_before(std::uint64_t address, std::size_t most) const {
  const auto* segment = segment_at(address - 1);
  if (segment == nullptr || !segment->is_code) return {};
  const std::size_t end = address - segment->address;
  return segment->bytes.substr(0, end).substr(end - std::min(end, most));
}

std::optional<std::uint64_t> CodeImage::number_at(std::uint64_t address, unsigned size) const {
  const auto bytes = bytes_at(address);
  if (bytes.size() < size) return std::nullopt;
  std::uint64_t number = 0;
  while (size-- != 0) number = number << 8 | static_cast<unsigned char>(bytes[size]);
  return number;
}

std::vector<std::uint64_t> CodeImage::function_symbols() const {
  std::vector<std::uint64_t> starts;
  if (file_ == nullptr) return starts;
  for (const auto& table : file_->sections()) {
    if (table.header.sh_type != SHT_SYMTAB && table.header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* data = table.data();
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
      const auto type = GELF_ST_TYPE(symbol.st_info);
      if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF) continue;
      // The cold part of a function has a symbol, but is entered with the frame in place.
      const std::string_view name = name_of_symbol(*file_, table, symbol);
      if (name.find(".cold") == std::string_view::npos) starts.push_back(symbol.st_value);
    }
  }
  return starts;
}

std::vector<CodeImage::Slot> CodeImage::slots() const {
  std::vector<Slot> slots;
  if (file_ == nullptr) return slots;
  const auto sections = file_->sections();
  for (const auto& section : sections) {
    const auto& header = section.header;
    if ((header.sh_type != SHT_RELA && header.sh_type != SHT_REL) ||
        (header.sh_flags & SHF_ALLOC) == 0 || header.sh_link >= sections.size()) {
      continue;
    }
    const auto& table = sections[header.sh_link];
    Elf_Data* data = section.data();
    for (int index = 0; const auto each = relocation_at(section, data, index); ++index) {
      const auto addend = static_cast<std::uint64_t>(each->r_addend);
      const auto number = static_cast<int>(GELF_R_SYM(each->r_info));
      GElf_Sym symbol;
      if (is_relative_relocation(file_->header().e_machine, GELF_R_TYPE(each->r_info))) {
        if (!code_at(addend).empty()) slots.push_back({each->r_offset, addend});
      } else if (number != 0 && gelf_getsym(table.data(), number, &symbol) != nullptr) {
        const bool is_here =
            symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC;
        slots.push_back(
            {each->r_offset, is_here ? symbol.st_value : 0, name_of_symbol(*file_, table, symbol)});
      }
    }
  }
  return slots;
}

}  // namespace perfhost::unwind
