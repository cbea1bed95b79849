// From DWARF's locations to the little that a probe can do: read a register, and follow pointers.
#pragma once

#include <stdexcept>

#include "engine/probes/places.hpp"

namespace perfhost::probes {

// Says why a variable cannot be read at a place, as the end of a sentence about it.
struct Unreadable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Where an object is: `base` itself, or in memory at `base` plus `offset`.
struct Storage {
  std::string base;  // In the syntax of tracefs. Empty if the offset is a link-time address.
  bool is_in_memory = false;
  std::int64_t offset = 0;

  // What the kernel is to fetch.
  std::string text(const Program& program, const Place& place) const;
  // What it points to.
  Storage target(const Program& program, const Place& place) const {
    return {text(program, place), true};
  }
};

// Throws Unreadable.
Storage storage_of(const Entry& variable, Program& program, const Place& place);

// Whether some parameter is described only in a slot that the function has yet to fill.
bool needs_prologue(const Entry& function);

}  // namespace perfhost::probes
