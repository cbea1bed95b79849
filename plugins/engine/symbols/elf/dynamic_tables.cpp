#include "engine/symbols/elf/dynamic_tables.hpp"

#include <algorithm>

namespace perfhost::symbols {
namespace {

std::uint64_t hash_word(const LoadedImage& image, std::string_view table, std::uint64_t index) {
  return index < table.size() / 4 ? image.number_in(table.substr(index * 4, 4)) : 0;
}

// The table does not say. Symbols are sorted by bucket, so the last ends the last bucket's chain.
std::uint64_t count_by_gnu_hash(const LoadedImage& image, std::string_view table) {
  const auto word = [&](std::uint64_t index) { return hash_word(image, table, index); };
  const std::uint64_t first_hashed = word(1);
  const std::uint64_t buckets = 4 + word(2) * (image.pointer_size() / 4);  // After a Bloom filter.
  const std::uint64_t chains = buckets + word(0);
  if (chains > table.size() / 4) return 0;
  std::uint64_t last = 0;
  for (std::uint64_t index = buckets; index < chains; ++index) last = std::max(last, word(index));
  if (last < first_hashed) return first_hashed;
  for (; chains + last - first_hashed < table.size() / 4; ++last) {
    if ((word(chains + last - first_hashed) & 1) != 0) return last + 1;
  }
  return 0;
}

}  // namespace

const char* SymbolList::name_of(const GElf_Sym& symbol) const {
  const bool has_one = symbol.st_name != 0 && names.find('\0', symbol.st_name) != names.npos;
  return has_one ? &names[symbol.st_name] : nullptr;
}

DynamicTables::DynamicTables(const ElfFile& file, const LoadedImage& image)
    : file_(file), image_(image) {
  Elf_Data* entries = convert(image.segment(PT_DYNAMIC).bytes, ELF_T_DYN);
  GElf_Dyn entry;
  for (int index = 0; gelf_getdyn(entries, index, &entry) != nullptr && entry.d_tag != DT_NULL;
       ++index) {
    values_[entry.d_tag] = entry.d_un.d_val;
  }
}

std::uint64_t DynamicTables::value_of(std::int64_t tag) const {
  const auto found = values_.find(tag);
  return found != values_.end() ? found->second : 0;
}

std::string_view DynamicTables::bytes_of(std::int64_t tag) const {
  return value_of(tag) != 0 ? image_.bytes_at(value_of(tag)) : std::string_view();
}

Elf_Data* DynamicTables::convert(std::string_view bytes, Elf_Type type) const {
  const std::size_t entry_size = gelf_fsize(file_.get(), type, 1, EV_CURRENT);
  if (entry_size == 0 || bytes.size() < entry_size) return nullptr;
  return elf_getdata_rawchunk(file_.get(), bytes.data() - image_.whole_file().data(),
                              bytes.size() - bytes.size() % entry_size, type);
}

std::uint64_t DynamicTables::count_symbols() const {
  if (const auto table = bytes_of(DT_GNU_HASH); !table.empty())
    return count_by_gnu_hash(image_, table);
  return hash_word(image_, bytes_of(DT_HASH), 1);
}

SymbolList DynamicTables::symbols() const {
  const std::size_t size = gelf_fsize(file_.get(), ELF_T_SYM, count_symbols(), EV_CURRENT);
  return {convert(bytes_of(DT_SYMTAB).substr(0, size), ELF_T_SYM),
          bytes_of(DT_STRTAB).substr(0, value_of(DT_STRSZ))};
}

RelocationList DynamicTables::plt_relocations() const {
  return {convert(bytes_of(DT_JMPREL).substr(0, value_of(DT_PLTRELSZ)),
                  value_of(DT_PLTREL) == DT_REL ? ELF_T_REL : ELF_T_RELA),
          symbols()};
}

RelocationList DynamicTables::other_relocations() const {
  if (values_.contains(DT_REL))
    return {convert(bytes_of(DT_REL).substr(0, value_of(DT_RELSZ)), ELF_T_REL), symbols()};
  return {convert(bytes_of(DT_RELA).substr(0, value_of(DT_RELASZ)), ELF_T_RELA), symbols()};
}

}  // namespace perfhost::symbols
