#pragma once

#include <atomic>
#include <memory>

#include "engine/capture/interpreters/listed_codes.hpp"
#include "engine/capture/interpreters/pauses.hpp"
#include "engine/capture/sample/copy_sizer.hpp"

namespace perfhost::capture {

// What a sampler shares with the threads that unwind its samples.
struct UnwindingLink {
  std::shared_ptr<CopySizer> sizer;  // It wants to hear what the stacks needed. May be null.
  ListedCodes codes;
  Pauses pauses;
  std::atomic<bool> is_sampling = false;
  // A plugin has read a process. What it finds there goes stale, so samples should not wait long.
  std::atomic<bool> wants_haste = false;
};

}  // namespace perfhost::capture
