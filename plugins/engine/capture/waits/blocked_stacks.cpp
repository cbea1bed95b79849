#include "engine/capture/waits/blocked_stacks.hpp"

#include <unistd.h>

#include <thread>

#include "engine/base/executor.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {

namespace {

// The end of the thread that pauses lets go of one that is slow to stop.
std::optional<kernel::ThreadRegisters> registers_of(TargetThread thread, bool is_own_child) {
  using namespace std::chrono_literals;
  using State = kernel::PausedThread::State;
  std::optional<kernel::ThreadRegisters> registers;
  start_thread([&](const std::stop_token&) {
    try {
      kernel::PausedThread paused(thread.pid, thread.tid, is_own_child);
      for (auto delay = 20us; paused.poll() == State::stopping && delay < 50ms; delay *= 2)
        std::this_thread::sleep_for(delay);
      if (paused.poll() != State::stopped) return;
      registers = paused.registers();
      paused.resume();
    } catch (const std::system_error&) {
      registers.reset();  // A debugger has it, or we may not.
    }
  }).join();
  return registers;
}

}  // namespace

std::optional<StillThread> BlockedStacks::read(TargetThread thread, bool may_pause) {
  auto waiting = kernel::waiting_thread(machine_, thread.pid, thread.tid);
  const auto state =
      waiting ? kernel::thread_state(machine_, thread.pid, thread.tid) : std::nullopt;
  const auto is_there = [&](const kernel::ThreadRegisters& registers) {
    // A call that is to be made again is one instruction back.
    return registers.stack_pointer == waiting->stack_pointer &&
           waiting->instruction - registers.instruction <= 4;
  };
  if (constexpr std::size_t most_paused = 10'000; paused_.size() == most_paused) paused_.clear();
  auto known = paused_.find(thread.tid);
  if (known != paused_.end() && (!state || !is_there(known->second))) {
    paused_.erase(known);
    known = paused_.end();
  }
  if (!waiting || !state) return std::nullopt;
  if (known == paused_.end() && may_pause && waiting->may_be_paused) {
    if (const auto registers = registers_of(thread, state->parent == getpid());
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
