#pragma once

#include <atomic>
#include <memory>

#include "engine/capture/interpreters/listed_codes.hpp"
#include "engine/capture/interpreters/pauses.hpp"
#include "engine/capture/sample/copy_sizer.hpp"

namespace perfhost::capture {

// What a sampler shares with the threads that unwind its samples.
struct UnwindingLink {
  bool is_sampling() const { return sampling_end == UINT64_MAX; }

  std::shared_ptr<CopySizer> sizer;  // It wants to hear what the stacks needed. May be null.
  ListedCodes codes;
  Pauses pauses;
  // The last stretch for which the events were enabled, by their clock. Both are 0 before the
  // first.
  std::atomic<std::uint64_t> sampling_start = 0;
  std::atomic<std::uint64_t> sampling_end = 0;
  // A plugin has read a process. What it finds there goes stale, so samples should not wait long.
  std::atomic<bool> wants_haste = false;
};

}  // namespace perfhost::capture
