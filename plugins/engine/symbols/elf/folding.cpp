#include "engine/symbols/elf/folding.hpp"

#include <dwarf.h>

#include <algorithm>
#include <cstdlib>

#include "engine/symbols/dwarf/dwarf_file.hpp"
#include "engine/symbols/mangling.hpp"

namespace perfhost::symbols {
namespace {

// As "f.cold", "f.isra.0" and "f@VERSION" are of "f".
bool is_variant_of(std::string_view symbol, std::string_view name) {
  return symbol.starts_with(name) &&
         (symbol.size() == name.size() || symbol[name.size()] == '.' || symbol[name.size()] == '@');
}

// A constructor has the names C1 and C2, and a destructor D1 and D2.
bool are_one_function(std::string_view one, std::string_view other) {
  const auto [rest, other_rest] = std::ranges::mismatch(one, other);
  if (rest == one.end() || other_rest == other.end())
    return is_variant_of(one, other) || is_variant_of(other, one);
  return is_mangled(one) && rest != one.begin() && (rest[-1] == 'C' || rest[-1] == 'D') &&
         *rest <= '9' && std::equal(rest + 1, one.end(), other_rest + 1, other.end());
}

// As the Itanium ABI writes an identifier.
std::string counted_name(Dwarf_Die& entry) {
  auto name = text_of(entry, DW_AT_name);
  name = name.substr(0, name.find('<'));
  return name.empty() ? "" : std::to_string(name.size()).append(name);
}

// GCC gives no linkage name to what is local to a unit, so the parts of it must do.
std::vector<std::string> counted_names_around(Dwarf_Die function) {
  for (const unsigned link : {DW_AT_abstract_origin, DW_AT_specification}) {
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    if (dwarf_formref_die(dwarf_attr(&function, link, &attribute), &target)) function = target;
  }
  Dwarf_Die* found = nullptr;
  const int count = dwarf_getscopes_die(&function, &found);
  const std::unique_ptr<Dwarf_Die, decltype(&std::free)> scopes(found, &std::free);
  std::vector<std::string> names;
  for (int index = 0; index + 1 < count; ++index) {  // The last is the unit.
    if (auto name = counted_name(found[index]); !name.empty()) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

Linker linker_of(const ElfFile& file) {
  const auto sections = file.sections();
  if (std::ranges::count(sections, ".note.gnu.gold-version", &ElfSection::name) != 0)
    return Linker::gold;
  const auto* section = file.section(".comment");
  const auto comment = section != nullptr ? section->bytes() : "";
  if (comment.find("LLD ") != comment.npos) return Linker::lld;
  return comment.find("mold ") != comment.npos ? Linker::mold : Linker::other;
}

bool may_be_folded(std::span<const RawSymbol> aliases, Linker linker) {
  const std::string_view first = aliases.empty() ? "" : aliases.back().name;
  return std::ranges::any_of(aliases, [&](const RawSymbol& each) {
    // GNU ld folds nothing, but GCC and LLVM do it for C++ and Rust.
    return each.has_size && !are_one_function(each.name, first) &&
           (linker != Linker::other || (is_mangled(each.name) && is_mangled(first)));
  });
}

NameMatch match_name(Dwarf_Die& function, std::span<const RawSymbol> aliases) {
  const auto name = linkage_name_of(function);
  for (const auto& alias : aliases) {
    if (!name.empty() && is_variant_of(alias.name, name)) return {&alias, NameMatch::certain};
  }
  NameMatch best;
  if (std::ranges::none_of(aliases, is_mangled, &RawSymbol::name)) return best;
  const auto parts = counted_names_around(function);
  for (const auto& alias : aliases) {
    const std::string_view mangled = alias.name;
    const auto score = std::ranges::count_if(
        parts, [&](const std::string& part) { return mangled.find(part) != mangled.npos; });
    if (score > best.score) best = {&alias, static_cast<int>(score)};
  }
  return best;
}

}  // namespace perfhost::symbols
