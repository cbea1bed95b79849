#pragma once

#include "engine/unwind/walk.hpp"

namespace perfhost::unwind {

struct PluginStep {
  std::uint32_t outcome;  // A PERFHOST_STEP_*.
  Cursor::Step step;      // Unless the outcome leaves the step to the host.
};

// Marks the cursor's frame, which is the last that was added to the stack.
inline void fold_last(UserStack& stack, const Cursor& cursor) {
  const std::uint64_t bottom = cursor.stack_pointer();
  stack.folded.push_back({stack.addresses.size() - 1, bottom, bottom});
}

// Shows the frames of one sample to plugins, which may add frames to the stack and move the cursor.
class PluginSteps {
 public:
  PluginSteps(CodeView& code, const Sampled& sampled, UserStack& stack)
      : code_(code), sampled_(sampled), stack_(stack) {}

  PluginStep step(Claim& first, Cursor& cursor);

 private:
  using Scratch = std::array<std::uint64_t, PERFHOST_SCRATCH_WORDS>;

  PluginStep show(Claim& claim, Cursor& cursor);
  Scratch& scratch_of(const Claim& claim);

  CodeView& code_;
  const Sampled& sampled_;
  UserStack& stack_;
  std::vector<std::pair<const Claim*, Scratch>> scratches_;
};

}  // namespace perfhost::unwind
