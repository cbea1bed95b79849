#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perfhost::probes {

struct SourcePlace {
  std::string_view path;
  std::uint32_t line = 0;

  bool operator==(const SourcePlace&) const = default;
};

// An entry of DWARF's tree, as a value. Attributes are also looked for in its declaration.
class Entry {
 public:
  explicit Entry(const Dwarf_Die& die) : die_(die) {}

  Dwarf_Die* get() const { return &die_; }
  bool operator==(const Entry& other) const { return die_.addr == other.die_.addr; }

  int tag() const { return dwarf_tag(get()); }
  bool is_inlined() const { return tag() == DW_TAG_inlined_subroutine; }
  bool is_function() const { return is_inlined() || tag() == DW_TAG_subprogram; }
  bool has_own(unsigned name) const { return dwarf_hasattr(get(), name) != 0; }

  std::optional<Dwarf_Attribute> attribute(unsigned name) const;
  std::string_view text(unsigned name) const;
  std::optional<std::uint64_t> number(unsigned name) const;
  std::optional<Entry> reference(unsigned name) const;

  std::string_view name() const { return text(DW_AT_name); }
  std::string qualified_name() const;  // With its namespaces and classes.
  SourcePlace declared_at() const { return place(DW_AT_decl_file, DW_AT_decl_line); }
  SourcePlace called_at() const { return place(DW_AT_call_file, DW_AT_call_line); }

  Entry unit() const;
  Entry declaration() const;  // What it is an instance or the definition of, or else itself.
  std::vector<Entry> children() const;
  std::vector<Entry> lineage() const;  // From its unit down to itself.

  bool covers(std::uint64_t address) const { return dwarf_haspc(get(), address) == 1; }
  // Where its code is entered. Nothing if it has none, or if the linker discarded it.
  std::optional<std::uint64_t> start() const;

 private:
  SourcePlace place(unsigned file, unsigned line) const;

  mutable Dwarf_Die die_;  // libdw caches in it.
};

// Bounds each walk of the tree, which a damaged file can make circular.
constexpr int deepest_nesting = 256;

}  // namespace perfhost::probes
