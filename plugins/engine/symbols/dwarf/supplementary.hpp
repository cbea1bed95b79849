// DWARF 5's supplementary files, as `dwz -5` writes them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "abi/bytes.hpp"

namespace perfhost::symbols {

// The section `.debug_sup`, which both the supplementary file and those that use it have.
struct SupplementaryLink {
  bool is_supplementary = false;
  std::string name;
  std::string checksum;

  static std::optional<SupplementaryLink> parse(std::string_view section, kernel::ByteOrder order);
};

// libdw looks for the targets of DW_FORM_ref_sup4 and ref_sup8 in the wrong file. This gives those
// references the older DW_FORM_GNU_ref_alt, whose values are the same. That form's code is longer,
// so the units are changed to use new tables, which follow the old ones in the result. Nothing if
// they are damaged.
std::optional<std::string> adopt_gnu_references(std::string& units, std::string_view abbreviations,
                                                kernel::ByteOrder order);

}  // namespace perfhost::symbols
