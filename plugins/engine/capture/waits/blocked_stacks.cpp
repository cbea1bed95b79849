#include "engine/capture/waits/blocked_stacks.hpp"

#include <unistd.h>

#include <thread>

#include "system/processes.hpp"

namespace perfhost::capture {

using PauseState = kernel::PausedThread::State;

std::optional<kernel::ThreadRegisters> BlockedStacks::pause(TargetThread thread,
                                                            bool is_own_child) try {
  using namespace std::chrono_literals;
  auto& paused = slow_.emplace_back(thread.pid, thread.tid, is_own_child);
  for (auto delay = 20us; paused.poll() == PauseState::stopping && delay < 20ms; delay *= 2)
    std::this_thread::sleep_for(delay);
  const auto registers = paused.poll() == PauseState::stopped ? paused.registers() : std::nullopt;
  release_slow_threads();
  return registers;
} catch (const std::system_error&) {
  return std::nullopt;
}

void BlockedStacks::release_slow_threads() {
  slow_.remove_if([](kernel::PausedThread& paused) {
    const auto state = paused.poll();
    return (state == PauseState::stopped ? paused.resume() : state) == PauseState::free;
  });
}

std::optional<StillThread> BlockedStacks::read(TargetThread thread, bool may_pause) {
  auto waiting = kernel::waiting_thread(machine_, thread.pid, thread.tid);
  const auto state =
      waiting ? kernel::thread_state(machine_, thread.pid, thread.tid) : std::nullopt;
  const auto is_there = [&](const kernel::ThreadRegisters& registers) {
    // A call that is to be made again is one instruction back.
    return registers.stack_pointer == waiting->stack_pointer &&
           waiting->instruction - registers.instruction <= 4;
  };
  auto known = paused_.find(thread.tid);
  if (known != paused_.end() && (!state || !is_there(known->second))) {
    paused_.erase(known);
    known = paused_.end();
  }
  if (!waiting || !state) return std::nullopt;
  if (known == paused_.end() && may_pause && waiting->may_be_paused) {
    if (const auto registers = pause(thread, state->parent == getpid());
        registers && is_there(*registers))
      known = paused_.emplace(thread.tid, *registers).first;
  }
  StillThread still{
      thread,
      known != paused_.end() ? known->second
                             : kernel::ThreadRegisters{.thread_pointer = waiting->thread_data},
      known != paused_.end(), state->start_stack, std::move(waiting->kernel_functions)};
  still.registers.stack_pointer = waiting->stack_pointer;
  still.registers.instruction = waiting->instruction;
  return still;
}

}  // namespace perfhost::capture
