#pragma once

#include "engine/probes/places.hpp"

namespace perfhost::probes {

enum class Reach : std::uint8_t { parameters, locals, globals };  // Each includes those before.

// Those that have a name there, innermost first. An inner one hides an outer one.
std::vector<Entry> variables_at(const Place& place, Reach reach);

// An argument of a probe, in the syntax of tracefs.
struct Fetch {
  std::string name;
  std::string source;
  std::string type;
  // Of the field that follows a signed bit field.
  std::string sign_name;
  std::string sign_type;

  std::string text() const;
};

// For a variable, with any members and elements after it. Throws Unreadable if it cannot be read at
// this place, and Error if the expression does not fit its type.
Fetch fetch_variable(Program& program, const Place& place, const Argument& argument);

}  // namespace perfhost::probes
