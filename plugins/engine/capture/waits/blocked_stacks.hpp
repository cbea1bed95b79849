#pragma once

#include <map>

#include "engine/capture/open/target.hpp"
#include "engine/capture/sample/chain_maker.hpp"
#include "system/paused_thread.hpp"
#include "system/waiting_thread.hpp"

namespace perfhost::capture {

// Reads the stacks of threads that are blocked, where the kernel took no sample: the wait began
// before the recording, or the user has no privilege.
class BlockedStacks {
 public:
  explicit BlockedStacks(const kernel::Machine& machine) : machine_(machine) {}

  // Without a pause only two registers are known, and a stack that needs another is cut.
  std::optional<StillThread> read(TargetThread thread, bool may_pause);

 private:
  const kernel::Machine& machine_;
  std::map<std::int32_t, kernel::ThreadRegisters> paused_;  // By thread, for as long as it stays.
};

}  // namespace perfhost::capture
