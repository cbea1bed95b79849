#pragma once

#include "engine/probes/entry.hpp"

namespace perfhost::probes {

// The type of a variable, a member or an element, without typedefs and qualifiers. Nothing is void.
std::optional<Entry> plain_type_of(const Entry& entry);
std::uint64_t size_of(const Entry& type);  // 0 if it is not known.
bool is_reference(const Entry& type);
bool is_record(const Entry& type);

// As C would write it, more or less.
std::string type_name_of(const Entry& entry);

// The lengths of an array type, outermost first. 0 for one that is not known.
std::vector<std::uint64_t> dimensions_of(const Entry& array);

// As tracefs names it, such as "s32". Empty unless the type is a number or a pointer.
std::string scalar_type(const Entry& type);

struct Member {
  Entry entry;
  std::uint64_t bit_offset = 0;  // From the start of the record.
};

// Also looks in base classes and in members without a name.
std::optional<Member> find_member(const Entry& record, std::string_view name);

}  // namespace perfhost::probes
