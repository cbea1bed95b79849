#include "engine/probes/variable_ranges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace perfhost::probes {
namespace {

using AddressRanges = std::map<Dwarf_Addr, Dwarf_Addr>;  // The end of each, by its start.

void add_range(AddressRanges& ranges, Dwarf_Addr start, Dwarf_Addr end) {
  if (start < end) ranges[start] = std::max(ranges[start], end);
}

// That of a global variable is, for our purpose, the function.
const Entry& declaring_scope(const Place& place, const Entry& variable) {
  const auto found = std::ranges::find_if(place.scopes, [&](const Entry& scope) {
    return std::ranges::count(scope.children(), variable) != 0;
  });
  return found != place.scopes.end() ? *found : place.scopes.front();
}

AddressRanges located_ranges(const Place& place, const Entry& variable) {
  AddressRanges ranges;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  auto location = variable.attribute(DW_AT_location);
  const bool is_fixed = location ? dwarf_getlocation(&*location, &operations, &count) == 0
                                 : variable.attribute(DW_AT_const_value).has_value();
  if (is_fixed) {
    auto* scope = declaring_scope(place, variable).get();
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(scope, next, &base, &start, &end)) > 0;)
      add_range(ranges, start, end);
  } else if (location) {
    for (std::ptrdiff_t next = 0; (next = dwarf_getlocations(&*location, next, &base, &start, &end,
                                                             &operations, &count)) > 0;)
      add_range(ranges, start, end);
  }
  return ranges;
}

}  // namespace

std::string variable_ranges(const Program& program, const Place& place, const Entry& variable) {
  const auto* function = program.function_at(place.address);
  if (function == nullptr) return {};
  std::string list;
  for (const auto& [start, end] : located_ranges(place, variable)) {
    if (program.function_at(start) != function) continue;
    list += fmt::format("{}{}-{}", list.empty() ? "" : ",", start - function->address,
                        end - function->address);
  }
  return list.empty() ? "" : fmt::format("@<{}+[{}]>", program.plain_name(*function), list);
}

}  // namespace perfhost::probes
