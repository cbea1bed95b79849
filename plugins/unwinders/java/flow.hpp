// Generated code has no unwinding tables. Its own way out of a frame takes their place.
#pragma once

#include <functional>

#include "unwinders/java/code_cache.hpp"
#include "unwinders/java/x86_64.hpp"

namespace perfhost::java {

// A value in terms of the registers and the stack at some instruction: `base` plus the first
// offset. Each load then takes the word at that address, and adds the next offset.
struct Value {
  Register base = no_register;
  std::uint8_t loads = 0;
  std::array<std::int32_t, 3> offsets = {};

  bool is_known() const { return base < cpu::registers; }
  Value plus(std::int32_t offset) const;
  Value loaded() const;
  bool operator==(const Value&) const = default;
};

// The registers and the stack after some instructions, in terms of those before them.
class State {
 public:
  State();

  Value operator[](Register number) const {
    return number < cpu::registers ? registers_[number] : Value();
  }
  Value word_at(const Value& address) const;
  void run(const Instruction& instruction);

 private:
  void apply(const Effect& effect);

  std::array<Value, cpu::registers> registers_;
  std::vector<std::pair<Value, Value>> stored_;  // Addresses and words, the latest last.
};

struct Exit {
  // The surest come first.
  enum class Kind : std::uint8_t { ret, goal, jump, indirect_jump };

  Kind kind;
  State state;
  Value target = {};  // Of an indirect jump.
};

using Goal = std::function<bool(const Instruction&)>;

// Follows the code from `start` to a return or past a goal, or else to a jump out of the range.
std::optional<Exit> find_exit(const Memory& memory, Range range, Address start,
                              const Goal& is_goal = nullptr);

}  // namespace perfhost::java
