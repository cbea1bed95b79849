#pragma once

#include "abi/sample_layout.hpp"
#include "engine/capture/sample/process_maps.hpp"
#include "engine/model/cut.hpp"

namespace perfhost::capture {

using Cut = model::Cut::Cause;

struct UserStack {
  std::vector<std::uint64_t> addresses;  // As in a call chain: the sampled one, then returns.
  std::optional<Cut> cut;
};

struct WalkInput {
  const unwind::Architecture& architecture;
  std::uint64_t register_mask;
  const kernel::SampleTail& sample;
  std::span<const std::uint64_t> pointer_chain;  // What the kernel found in user space.
  bool chain_is_full;                            // The kernel stopped at its limit of frames.
};

// Unwinds the stack copy by call frame information. Where the copy ends, it goes on along the
// kernel's chain of frame pointers, but only through functions that are known to keep one.
void walk_user_stack(CodeView& code, const WalkInput& input, UserStack& stack);

}  // namespace perfhost::capture
