#include "engine/capture/interpreters/pauser.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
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
      end_(eventfd(0, EFD_CLOEXEC)) {
  if (!end_) kernel::throw_errno("eventfd");
  // Or each pause would wake the thread that waits for the workload.
  struct sigaction quiet{};
  quiet.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &quiet, nullptr);
}

Pauser::~Pauser() {
  for (auto& thread : threads_) thread.request_stop();
  eventfd_write(end_.get(), 1);
}

void Pauser::add(std::span<const int> tids, const Interpreter& program) {
  std::unique_lock lock(mutex_);
  programs_[keys_.emplace_back(program.key.start_code, program.key.start_stack)] = program;
  if (constexpr std::size_t most_programs = 20'000; keys_.size() > most_programs) {
    programs_.erase(keys_.front());
    keys_.pop_front();
  }
  lock.unlock();
  timers_.add_threads(tids, event_.inherit);
  for (auto& ring : timers_.rings().subspan(threads_.size())) {
    threads_.push_back(start_thread([this, &ring](const std::stop_token& stop) {
      try {
        run(ring, stop);
      } catch (const std::exception& error) {
        note_(std::string("some frames of interpreters are missing from here on: ") + error.what());
      }
    }));
  }
}

void Pauser::run(PauseTimers::Ring& ring, const std::stop_token& stop) {
  kernel::preempt_on(ring.cpu);
  // One that has run on since its timer fired may be in a system call, and is no fair sample. But
  // some kernels never let this thread be prompt.
  constexpr std::uint64_t prompt = 200'000;
  constexpr int most_passed = 3;
  int passed = 0;
  for (std::list<Held> held; !stop.stop_requested();) {
    wait(ring, held);
    for (const auto [thread, time] : ring.take_due()) {
      if (kernel::read_clock(CLOCK_MONOTONIC) - time > prompt && passed++ < most_passed) continue;
      passed = 0;
      if (link_.is_sampling()) pause(thread, held);
    }
    if (!held.empty() && Clock::now() - held.back().since < 200us)
      sched_yield();  // So that it stops.
    held.remove_if([this](Held& each) { return try_to_finish(each); });
  }
}

// A thread must run to stop. That mostly takes microseconds, but it may wait for a CPU or a disk.
void Pauser::wait(const PauseTimers::Ring& ring, const std::list<Held>& held) const {
  std::array<pollfd, 2> watched = {{{ring.owner.descriptor(), POLLIN}, {end_.get(), POLLIN}}};
  const auto age = held.empty() ? 0ns : Clock::now() - held.back().since;
  const timespec timeout{0, std::clamp<std::chrono::nanoseconds>(age / 4, 15us, 1ms).count()};
  ppoll(watched.data(), watched.size(), held.empty() ? nullptr : &timeout, nullptr);
}

std::optional<Interpreter> Pauser::take_turn(int tid, const kernel::ThreadState& state) {
  const auto now = Clock::now();
  const std::scoped_lock lock(mutex_);
  std::erase_if(next_turns_, [now](const auto& turn) { return turn.second < now; });
  const auto program = programs_.find({state.start_code, state.start_stack});
  if (program == programs_.end() || !next_turns_.emplace(tid, Clock::time_point::max()).second)
    return std::nullopt;
  return program->second;
}

void Pauser::end_turn(int tid, std::chrono::nanoseconds rest) {
  const std::scoped_lock lock(mutex_);
  next_turns_[tid] = Clock::now() + rest;
}

void Pauser::pause(TargetThread thread, std::list<Held>& held) {
  // Interrupting one that has begun to wait would make some system calls fail.
  const auto state = kernel::thread_state(machine_, thread.pid, thread.tid);
  const auto program = state && state->is_running ? take_turn(thread.tid, *state) : std::nullopt;
  if (!state || !program) return;
  try {
    held.push_back(
        {thread, *program, {thread.pid, thread.tid, state->parent == getpid()}, Clock::now()});
  } catch (const std::system_error& error) {
    end_turn(thread.tid, 100ms);
    const auto later = kernel::thread_state(machine_, thread.pid, thread.tid);
    if (!later || later->start_code == 0 || error.code().value() == EAGAIN)
      return;  // It was ending, or we are stopping.
    note_(fmt::format(
        "{}'s own frames are missing, as its threads cannot be paused ({}). Run as root, or detach "
        "any debugger, or start the program with perfhost if kernel.yama.ptrace_scope is 1",
        program->runtime, error.what()));
  }
}

// Gives how long the thread is then to be left alone. A deep stack takes long to read.
std::chrono::nanoseconds Pauser::read(const Held& held) {
  const auto start = Clock::now();
  const auto registers = held.paused.registers();
  if (!registers) return period_;
  auto pause = read_still({held.thread, *registers, true, held.program.key.start_stack},
                          &held.program.plan, link_.codes);
  const auto rest =
      std::clamp<std::chrono::nanoseconds>(9 * (Clock::now() - start), period_ / 2, period_ + 20ms);
  pause.time = kernel::event_time(event_);
  pause.lasts = static_cast<std::uint64_t>((rest + 8 * period_).count());
  link_.pauses.add(std::move(pause));
  return rest;
}

bool Pauser::try_to_finish(Held& held) {
  using State = kernel::PausedThread::State;
  const auto state = held.paused.poll();
  if (state == State::stopping) return false;
  const auto rest = state == State::stopped ? read(held) : 0ns;
  if (state == State::stopped && held.paused.resume() != State::free) return false;
  end_turn(held.thread.tid, rest);
  if (!has_paused_.exchange(true)) {
    note_(fmt::format(
        "BPF is not in use, so each busy thread of {} is paused to read its frames, up to {} "
        "times a second",
        held.program.runtime, 1s / period_));
  }
  return true;
}

}  // namespace perfhost::capture
