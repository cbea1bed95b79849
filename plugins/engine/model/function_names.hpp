// Takes the names of functions apart.
#pragma once

#include <array>

#include "engine/symbols/demangle.hpp"
#include "engine/symbols/mangling.hpp"

namespace perfhost::model {

// What a compiler added to name a part or a special copy, such as ".constprop.0". Mostly empty.
std::string_view clone_ending(std::string_view name);
inline std::string_view without_clone_ending(std::string_view name) {
  return name.substr(0, name.size() - clone_ending(name).size());
}

// The part of a demangled name after its last scope.
std::string_view own_name(std::string_view name);

// Without the ending of a clone, a symbol's version, or the ending that Go gives to assembly.
std::string_view without_variant(std::string_view name);

// What a user may type for a function: that name, less some of its scopes, and with or
// without its parameters and template arguments. They are parts of `name`.
std::vector<std::string_view> short_forms(std::string_view name);

// The two ways in which reports show a function that has no name.
std::array<std::string, 2> names_of_address(std::uint64_t start);

using symbols::is_mangled;

// Whether another source file may have a function of the same linkage name.
bool may_be_static(std::string_view linkage_name, std::string_view name);

// Of a C++ function, such as "(int) const". Empty for any other.
std::string parameters_of(symbols::Demangler& demangler, std::string_view linkage_name,
                          std::string_view name);

}  // namespace perfhost::model
