#pragma once

#include "kernel/sample_layout.hpp"
#include "unwind/rule.hpp"

namespace perfhost::unwind {

// Walks from the sampled frame of a thread towards its root.
class Cursor {
 public:
  // Nothing if the sample has no usable user registers.
  static std::optional<Cursor> start(const Architecture& architecture, std::uint64_t register_mask,
                                     const kernel::SampleTail& sample, kernel::ByteOrder order);

  // An address inside the frame's current instruction: for a caller, inside the call.
  std::uint64_t instruction() const { return instruction_; }

  // Moves to the caller. False at the root, or where the stack copy or the rule gives out.
  bool step(const Rule& rule);

 private:
  explicit Cursor(const Architecture& architecture) : architecture_(&architecture) {}

  std::optional<std::uint64_t> frame_address(const Rule& rule) const;
  std::optional<std::uint64_t> restore(const RegisterRule& rule, std::uint64_t frame) const;

  const Architecture* architecture_;
  Registers registers_;
  StackCopy stack_;
  std::uint64_t instruction_ = 0;
};

}  // namespace perfhost::unwind
