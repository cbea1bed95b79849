#pragma once

#include "abi/sample_layout.hpp"
#include "engine/unwind/rule.hpp"

namespace perfhost::unwind {

// Each step would otherwise wait for its own bytes to come from memory. Any address will do.
inline void prefetch_stack(const char* copy) {
  constexpr std::size_t usual_depth = 2048;
  for (std::size_t at = 0; at < usual_depth; at += 64) __builtin_prefetch(copy + at);
}

// Walks from the sampled frame of a thread towards its root.
class Cursor {
 public:
  // Nothing if the sample has no usable user registers. A coroutine's stack may lie low, so
  // `last_mapping` also tells how wide the process's addresses are. Any `pieces` take the place of
  // the sample's own copy.
  static std::optional<Cursor> start(const Architecture& architecture, std::uint64_t register_mask,
                                     const kernel::SampleTail& sample, kernel::ByteOrder order,
                                     std::uint64_t last_mapping = 0,
                                     std::span<const Piece> pieces = {});

  const Architecture& architecture() const { return *architecture_; }  // That of the process.
  const Registers& registers() const { return registers_; }
  const StackCopy& stack() const { return stack_; }

  // Where the frame was interrupted, or else where its call returns to.
  std::uint64_t address() const { return address_; }
  bool is_return() const { return is_return_; }
  // An address inside the frame's current instruction: for a caller, inside the call.
  std::uint64_t instruction() const { return is_return_ ? address_ - 1 : address_; }

  std::uint64_t stack_pointer() const {
    return registers_.get(architecture_->stack_pointer).value_or(0);
  }
  std::optional<std::uint64_t> frame_pointer() const {
    return registers_.get(architecture_->frame_pointer);
  }

  // Moves to the caller, or says why it cannot.
  enum class Step : std::uint8_t { to_caller, at_root, beyond_copy, lost };
  Step step(const Rule& rule, bool may_change_stacks = false);
  // The same, for registers that were worked out elsewhere.
  Step move_to(const Registers& caller, bool is_return);

  // How many saved frame pointers lead from this frame's to that of an outer one, if at most so
  // many do.
  std::optional<std::size_t> frames_up_to(const Cursor& outer, std::size_t most) const;

 private:
  explicit Cursor(const Architecture& architecture) : architecture_(&architecture) {}

  std::optional<std::uint64_t> frame_address(const Rule& rule) const;
  std::optional<std::uint64_t> restore(const RegisterRule& rule, std::uint64_t frame,
                                       std::uint64_t stack_pointer) const;

  const Architecture* architecture_;
  Registers registers_;
  StackCopy stack_;
  std::uint64_t address_ = 0;
  std::uint64_t address_mask_ = UINT64_MAX;
  bool is_return_ = false;
  bool knows_stack_pointer_ = true;
};

}  // namespace perfhost::unwind
