#include "engine/capture/interpreters/pauser.hpp"

#include <fmt/format.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <csignal>

#include "engine/base/executor.hpp"
#include "engine/capture/interpreters/pause_reader.hpp"
#include "perf/clocks.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

using namespace std::chrono_literals;

// Samples that have no period cannot be added up, so each needs a pause of its own.
std::chrono::nanoseconds period_of_pauses(const perf_event_attr& event) {
  const std::chrono::nanoseconds own(time_between_samples(event));
  return (event.sample_type & PERF_SAMPLE_PERIOD) != 0
             ? std::max<std::chrono::nanoseconds>(own, 1ms)
             : own;
}

}  // namespace

Pauser::Pauser(const kernel::Machine& machine, const perf_event_attr& event, UnwindingLink& link,
               Note note)
    : machine_(machine),
      event_(event),
      period_(period_of_pauses(event)),
      link_(link),
      note_(std::move(note)),
      timers_(machine, static_cast<std::uint64_t>(period_.count())),
      bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!bell_) kernel::throw_errno("eventfd");
  // Or each pause would wake the thread that waits for the workload.
  struct sigaction quiet{};
  quiet.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &quiet, nullptr);
  thread_ = start_thread([this](const std::stop_token& stop) {
    try {
      run(stop);
    } catch (const std::exception& error) {
      note_(std::string("the frames of interpreters are missing from here on: ") + error.what());
    }
  });
}

Pauser::~Pauser() {
  thread_.request_stop();
  eventfd_write(bell_.get(), 1);
}

void Pauser::add(int pid, const list_key& program, const list_plan& plan,
                 const std::string& runtime) {
  const std::scoped_lock lock(mutex_);
  new_processes_.emplace_back(pid, Program{program, plan, runtime});
  eventfd_write(bell_.get(), 1);
}

void Pauser::run(const std::stop_token& stop) {
  kernel::ask_for_prompt_wake_ups();
  while (!stop.stop_requested()) {
    wait();
    take_new_processes();
    for (const auto thread : timers_.take_due()) {
      if (link_.is_sampling) pause(thread);
    }
    held_.remove_if([this](Held& held) { return try_to_finish(held); });
  }
}

// A thread mostly stops within microseconds, but one that waits for a CPU or a disk does not.
void Pauser::wait() {
  auto descriptors = timers_.descriptors();
  descriptors.push_back({bell_.get(), POLLIN, 0});
  const auto age = held_.empty() ? 0ns : Clock::now() - held_.back().since;
  const timespec timeout{0, std::clamp<std::chrono::nanoseconds>(age / 4, 10us, 1ms).count()};
  ppoll(descriptors.data(), descriptors.size(), held_.empty() ? nullptr : &timeout, nullptr);
  if (eventfd_t count = 0; descriptors.back().revents != 0) eventfd_read(bell_.get(), &count);
}

void Pauser::refuse(const Program& program, const std::system_error& error) {
  note_(
      fmt::format("{}'s own frames are missing. Reading them needs root, or leave to pause its "
                  "threads, and {}{}",
                  program.runtime, error.what(),
                  error.code().value() == EPERM
                      ? ". That is so under a debugger, and for a process that is not ours if "
                        "kernel.yama.ptrace_scope is set"
                      : ""));
}

void Pauser::take_new_processes() {
  std::unique_lock lock(mutex_);
  const auto added = std::exchange(new_processes_, {});
  lock.unlock();
  for (const auto& [pid, program] : added) {
    programs_[{program.key.start_code, program.key.start_stack}] = program;
    try {
      timers_.add_process(pid);
    } catch (const std::system_error& error) {
      refuse(program, error);
    }
  }
}

void Pauser::pause(TargetThread thread) {
  const auto now = Clock::now();
  if (const auto turn = next_turns_.find(thread.tid);
      turn != next_turns_.end() && now < turn->second)
    return;
  // Interrupting one that has begun to wait would make some system calls fail.
  const auto state = kernel::thread_state(machine_, thread.pid, thread.tid);
  if (!state || !state->is_running) return;
  const auto program = programs_.find({state->start_code, state->start_stack});
  if (program == programs_.end()) return;
  try {
    held_.push_back(
        {thread, &program->second, {thread.pid, thread.tid, state->parent == getpid()}, now});
    next_turns_[thread.tid] = Clock::time_point::max();
  } catch (const std::system_error& error) {
    const auto later = kernel::thread_state(machine_, thread.pid, thread.tid);
    if (later && later->start_code != 0) refuse(program->second, error);  // Or it was ending.
  }
}

bool Pauser::try_to_finish(Held& held) {
  using State = kernel::PausedThread::State;
  auto state = held.paused.poll();
  const auto start = Clock::now();
  auto rest = period_ / 2;
  if (state == State::stopped) {
    const auto& [key, plan, runtime] = *held.program;
    std::optional<Pause> pause;
    if (const auto registers = held.paused.registers()) {
      pause = read_paused(held.thread, *registers, key, plan, link_.codes);
      // A deep stack takes long to read, and is then read more seldom.
      rest = std::clamp<std::chrono::nanoseconds>(9 * (Clock::now() - start), rest, rest + 20ms);
      pause->time = kernel::event_time(event_);
      pause->lasts = static_cast<std::uint64_t>((rest + 8 * period_).count());
      link_.pauses.add(std::move(*pause));
    }
    state = held.paused.resume();
    if (pause && !std::exchange(has_paused_, true)) {
      note_(fmt::format(
          "BPF is not in use, so each busy thread of {} is paused to read its frames, up to {} "
          "times a second",
          runtime, 1s / period_));
    }
  }
  if (state != State::free) return false;
  std::erase_if(next_turns_, [&](const auto& turn) { return turn.second < start; });
  next_turns_[held.thread.tid] = start + rest;
  return true;
}

}  // namespace perfhost::capture
