// What an instruction of any CPU does to the flow of control, the registers and the stack.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "engine/unwind/architecture.hpp"

namespace perfhost::unwind {

// These follow the registers' DWARF numbers.
constexpr std::uint8_t zero_register = most_registers;
constexpr std::uint8_t scratch_register = most_registers + 1;
constexpr std::uint8_t unknown_register = most_registers + 2;

struct Effect {
  enum class Kind : std::uint8_t {
    copy,        // target = source + number
    add,         // target = source + (second << shift) + number
    subtract,    // target = source - (second << shift)
    insert,      // The 16 bits of target from `shift` on = number
    load,        // target = [source + number]
    load_entry,  // target = some entry, of `size` bytes, in the table at source + number
    store        // [target + number] = source
  };

  Kind kind = Kind::copy;
  std::uint8_t target = 0;
  std::uint8_t source = zero_register;
  std::int64_t number = 0;
  std::uint8_t second = zero_register;
  std::uint8_t shift = 0;
  std::uint8_t size = 0;
  bool is_signed = false;  // Of an entry. An addition may be what extends its sign.
};

enum class Flow : std::uint8_t {
  next,
  padding,
  system_call,
  call,
  jump,
  branch,
  stub_jump,  // An indirect jump that surely goes to the start of a function.
  ret,
  trap  // Or anything else that does not go on, such as bytes that are no instruction.
};

enum class Condition : std::uint8_t { other, equal, not_equal };

struct Instruction {
  Flow flow = Flow::trap;
  std::uint8_t length = 0;
  Condition condition = Condition::other;
  bool is_call = false;  // Also if it calls only to learn its own address, and so flows on.

  std::uint64_t target = 0;
  std::optional<std::uint8_t> target_register;  // After the effects, if it is indirect.
  // The bytes of arguments that a return takes off the stack, or that a stub has pushed.
  std::uint16_t popped = 0;

  std::optional<std::uint64_t> compared_number;     // It may be the last index of a switch.
  std::optional<std::uint8_t> compared_with_stack;  // It may be the end of a loop of probes.

  std::uint64_t clobbered = 0;  // The registers that get any other value, after the effects.

  void add(const Effect& effect) { effects_.at(effect_count_++) = effect; }
  std::span<const Effect> effects() const { return {effects_.data(), effect_count_}; }

 private:
  std::array<Effect, 4> effects_;
  std::uint8_t effect_count_ = 0;
};

}  // namespace perfhost::unwind
