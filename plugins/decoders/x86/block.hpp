#pragma once

#include <array>
#include <optional>
#include <perfhost/decoder.hpp>
#include <vector>

namespace perfhost::x86 {

// What decides where the code goes on after a block.
enum class Exit : std::uint8_t {
  none,  // It runs into the next block.
  jump,
  call,
  conditional,
  indirect_call,
  near_return,
  indirect  // Any other whose target only the trace knows.
};

// Instructions in a row, of which only the last may be a branch. It does not know its address.
struct Block {
  std::uint32_t flow = 0;  // PERFHOST_FLOW_* bits of the last instruction.
  std::uint16_t size = 0;
  std::uint16_t last_offset = 0;
  std::int32_t displacement = 0;  // From its end to the target of a direct branch.
  Exit exit = Exit::none;
  std::vector<std::uint8_t> lengths;
  std::array<Block*, 2> successors{};  // Once they are known: the next one, and the target.

  std::uint16_t count() const { return static_cast<std::uint16_t>(lengths.size()); }
  bool is_direct() const { return exit <= Exit::call; }
};

// Nothing if the code does not start with an instruction.
std::optional<Block> decode_block(TraceBytes code, std::uint32_t address_bits);

}  // namespace perfhost::x86
