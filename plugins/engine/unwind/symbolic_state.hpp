// The registers and the stack after some instructions, in terms of what they were before.
#pragma once

#include <vector>

#include "engine/unwind/instruction.hpp"

namespace perfhost::unwind {

// A term plus an offset.
struct SymbolicValue {
  enum class Kind : std::uint8_t {
    number,   // The term is zero.
    initial,  // What the register `base` held at first.
    loaded,   // What memory held at first, at `base` plus `inner`.
    entry,    // Some entry of the table at `inner`, shifted left.
    opaque    // What the instruction at `inner` put in `base`. It equals only itself.
  };

  Kind kind = Kind::number;
  std::uint8_t base = zero_register;
  std::int8_t entry_size = 0;  // Negative if entries have a sign.
  std::uint8_t shift = 0;
  std::int32_t inner = 0;
  std::int64_t offset = 0;

  static SymbolicValue initial(unsigned number) {
    return {Kind::initial, static_cast<std::uint8_t>(number)};
  }
  SymbolicValue plus(std::int64_t more) const;
  // How far above the other it is, if they have one term.
  std::optional<std::int64_t> above(const SymbolicValue& other) const;
  bool operator==(const SymbolicValue&) const = default;
};

class SymbolicState {
 public:
  struct Slot {
    SymbolicValue address;
    SymbolicValue value;
    bool is_restored = false;  // The register whose value it holds has taken that back.
  };

  explicit SymbolicState(const Architecture& architecture);

  const SymbolicValue& operator[](unsigned number) const { return registers_.at(number); }
  const SymbolicValue& stack_pointer() const { return (*this)[architecture_->stack_pointer]; }
  // Nothing if it cannot be put in those terms.
  std::optional<SymbolicValue> load(const SymbolicValue& address) const;
  std::span<const Slot> slots() const { return slots_; }  // The oldest first.

  void set(unsigned number, const SymbolicValue& value) { registers_.at(number) = value; }
  // These take the address of the instruction.
  void apply(const Instruction& instruction, std::uint64_t address);
  void forget(unsigned number, std::uint64_t address);
  void forget_caller_saved(std::uint64_t address);

 private:
  std::optional<SymbolicValue> result_of(const Effect& effect) const;
  void store(const Effect& effect);
  void note_restored(const Effect& load);

  const Architecture* architecture_;
  std::array<SymbolicValue, unknown_register + 1> registers_;
  std::vector<Slot> slots_;
};

}  // namespace perfhost::unwind
