// What the kernel tells of a thread that is blocked, without waking it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/machine.hpp"

namespace perfhost::kernel {

struct WaitingThread {
  std::uint64_t stack_pointer = 0;
  std::uint64_t instruction = 0;
  // If it is paused, its system call goes on afterwards as if nothing had happened.
  bool may_be_paused = false;
  // An address in the thread library's own data, which lies above the stack. 0 if it has none.
  std::uint64_t thread_data = 0;
  std::vector<std::string> kernel_functions;  // From the innermost. Only root gets more than one.
};

// Nothing if it runs. It takes the permission that a debugger needs.
std::optional<WaitingThread> waiting_thread(const Machine& machine, int pid, int tid);

// The tracepoint sched_waking.
struct WakingTracepoint {
  std::uint64_t id;
  std::size_t woken_offset;  // Of the thread's id, in its payload.
};

// Root needs no tracefs to be mounted. Nothing in a container, which has other ids for its threads.
std::optional<WakingTracepoint> waking_tracepoint(const Machine& machine);

}  // namespace perfhost::kernel
