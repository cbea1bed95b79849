// Takes the names of functions apart.
#pragma once

#include "engine/symbols/demangle.hpp"
#include "engine/symbols/mangling.hpp"

namespace perfhost::model {

// What a compiler added to name a part or a special copy, such as ".constprop.0". Mostly empty.
std::string_view clone_ending(std::string_view name);

// The part of a demangled name after its last scope.
std::string_view own_name(std::string_view name);

using symbols::is_mangled;

// Whether another source file may have a function of the same linkage name.
bool may_be_static(std::string_view linkage_name, std::string_view name);

// Of a C++ function, such as "(int) const". Empty for any other.
std::string parameters_of(symbols::Demangler& demangler, std::string_view linkage_name,
                          std::string_view name);

}  // namespace perfhost::model
