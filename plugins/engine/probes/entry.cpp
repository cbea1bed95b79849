#include "engine/probes/entry.hpp"

namespace perfhost::probes {

std::optional<Dwarf_Attribute> Entry::attribute(unsigned name) const {
  Dwarf_Attribute found;
  if (dwarf_attr_integrate(get(), name, &found) == nullptr) return std::nullopt;
  return found;
}

std::string_view Entry::text(unsigned name) const {
  auto found = attribute(name);
  const char* value = found ? dwarf_formstring(&*found) : nullptr;
  return value != nullptr ? value : "";
}

std::optional<std::uint64_t> Entry::number(unsigned name) const {
  auto found = attribute(name);
  Dwarf_Word value = 0;
  if (!found || dwarf_formudata(&*found, &value) != 0) return std::nullopt;
  return value;
}

std::optional<Entry> Entry::reference(unsigned name) const {
  auto found = attribute(name);
  Dwarf_Die target;
  if (!found || dwarf_formref_die(&*found, &target) == nullptr) return std::nullopt;
  return Entry(target);
}

// dwarf_decl_file takes file 0 for none, though in DWARF 5 it is clang's main file.
SourcePlace Entry::place(unsigned file, unsigned line) const {
  const auto holder = attribute(file);
  Dwarf_Die owner;
  Dwarf_Files* files = nullptr;
  if (!holder ||
      dwarf_cu_die(holder->cu, &owner, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) ==
          nullptr ||
      dwarf_getsrcfiles(&owner, &files, nullptr) != 0) {
    return {};
  }
  const char* path = dwarf_filesrc(files, number(file).value_or(0), nullptr, nullptr);
  return {path != nullptr ? path : "", static_cast<std::uint32_t>(number(line).value_or(0))};
}

Entry Entry::unit() const {
  Dwarf_Die owner = die_;
  dwarf_diecu(get(), &owner, nullptr, nullptr);
  return Entry(owner);
}

Entry Entry::declaration() const {
  Entry current = *this;
  for (int depth = 0; depth < deepest_nesting; ++depth) {
    const auto next = current.reference(
        current.has_own(DW_AT_abstract_origin) ? DW_AT_abstract_origin : DW_AT_specification);
    if (!next) break;
    current = *next;
  }
  return current;
}

std::string Entry::qualified_name() const {
  std::string whole;
  for (const auto& scope : declaration().lineage()) {
    if (scope == scope.unit() || scope.name().empty()) continue;
    whole.append(whole.empty() ? "" : "::").append(scope.name());
  }
  return whole;
}

std::vector<Entry> Entry::children() const {
  std::vector<Entry> all;
  Dwarf_Die child;
  for (int end = dwarf_child(get(), &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    all.emplace_back(child);
  }
  return all;
}

// The tree is stored in order, so an entry lies under the last child that starts no later.
std::vector<Entry> Entry::lineage() const {
  std::vector<Entry> path = {unit()};
  while (path.back() != *this) {
    auto candidates = path.back().children();
    std::erase_if(candidates, [&](const Entry& each) { return each.die_.addr > die_.addr; });
    if (candidates.empty()) break;
    path.push_back(candidates.back());
  }
  return path;
}

std::optional<std::uint64_t> Entry::start() const {
  Dwarf_Addr base = 0;
  Dwarf_Addr first = 0;
  Dwarf_Addr end = 0;
  // Of a function that is split into a hot and a cold part, the entered one is listed first.
  if (dwarf_entrypc(get(), &first) != 0 && dwarf_ranges(get(), 0, &base, &first, &end) <= 0) {
    return std::nullopt;
  }
  return first != 0 ? std::optional(first) : std::nullopt;
}

}  // namespace perfhost::probes
