// Knows the stubs of a PLT by their instructions. Linkers order and pad them differently, but each
// jumps through its own slot in the global offset table.
#pragma once

#include "engine/symbols/elf/loaded_image.hpp"

namespace perfhost::symbols {

struct PltStub {
  std::uint64_t start = 0;
  std::uint32_t size = 0;
  std::uint64_t slot = 0;
  // In position-independent code for i386, the slot counts from what the caller has in ebx.
  bool is_from_got = false;
};

bool can_decode_stubs(std::uint16_t machine);
void decode_stubs(std::uint16_t machine, Region code, std::vector<PltStub>& stubs);

}  // namespace perfhost::symbols
