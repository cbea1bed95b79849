#include "system/paused_thread.hpp"

#include <elf.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "os/file_descriptor.hpp"

namespace perfhost::kernel {
namespace {

// False for a thread whose registers are narrower.
template <typename Set>
[[maybe_unused]] bool get_register_set(int tid, long kind, Set& set) {
  iovec place{&set, sizeof(set)};
  return ptrace(PTRACE_GETREGSET, tid, kind, &place) == 0 && place.iov_len == sizeof(set);
}

}  // namespace

void preempt_on(int cpu) {
  constexpr std::size_t bits = 8 * sizeof(unsigned long);
  std::vector<unsigned long> mask(static_cast<std::size_t>(cpu) / bits + 1);
  mask.back() = 1UL << static_cast<std::size_t>(cpu) % bits;
  syscall(SYS_sched_setaffinity, 0, mask.size() * sizeof(mask[0]), mask.data());
  prctl(PR_SET_TIMERSLACK, 1000);
  // From Linux 6.12 on, a shorter slice goes first. Before, any thread that has slept does.
  const struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice, deadline, period;
  } attributes{.size = sizeof(attributes), .nice = getpriority(PRIO_PROCESS, 0), .slice = 100'000};
  if (sched_getscheduler(0) == SCHED_OTHER) syscall(SYS_sched_setattr, 0, &attributes, 0);
}

PausedThread::PausedThread(int pid, int tid, bool is_own_child)
    : pid_(pid), tid_(tid), is_own_child_(is_own_child) {
  if (ptrace(PTRACE_SEIZE, tid, 0L, 0L) != 0) throw_errno("ptrace");
  ptrace(PTRACE_INTERRUPT, tid, 0L, 0L);  // It fails only for a thread that is ending.
}

PausedThread::State PausedThread::poll() {
  constexpr int options = WEXITED | WNOHANG | __WALL;
  siginfo_t news{};
  if (waitid(P_PID, static_cast<id_t>(tid_), &news, options | WNOWAIT) != 0) {
    // A thread that calls exec takes the id of its process.
    return std::exchange(tid_, pid_) != pid_ ? State::stopping : State::free;
  }
  if (news.si_pid == 0) return State::stopping;
  if (news.si_code == CLD_TRAPPED) {
    signal_ = news.si_status >> 8 == 0 ? news.si_status : 0;
    return State::stopped;
  }
  // Its parent hears of its end only after its tracer has.
  if (!is_own_child_ || tid_ != pid_) waitid(P_PID, static_cast<id_t>(tid_), &news, options);
  return State::free;
}

std::optional<ThreadRegisters> PausedThread::registers() const {
#if defined(__x86_64__)
  user_regs_struct set{};
  if (!get_register_set(tid_, NT_PRSTATUS, set)) return std::nullopt;
  return ThreadRegisters{
      {set.rax, set.rbx,    set.rcx, set.rdx, set.rsi, set.rdi, set.rbp, set.rsp,
       set.rip, set.eflags, set.cs,  set.ss,  set.ds,  set.es,  set.fs,  set.gs,
       set.r8,  set.r9,     set.r10, set.r11, set.r12, set.r13, set.r14, set.r15},
      set.rip,
      set.rsp,
      set.fs_base};
#elif defined(__aarch64__)
  user_regs_struct set{};
  ThreadRegisters found;
  if (!get_register_set(tid_, NT_PRSTATUS, set) ||
      !get_register_set(tid_, NT_ARM_TLS, found.thread_pointer))
    return std::nullopt;
  std::ranges::copy(set.regs, found.values.begin());
  found.stack_pointer = found.values[31] = set.sp;
  found.instruction = found.values[32] = set.pc;
  return found;
#else
  return std::nullopt;
#endif
}

PausedThread::State PausedThread::resume() {
  return ptrace(PTRACE_DETACH, tid_, 0L, static_cast<long>(std::exchange(signal_, 0))) == 0
             ? State::free
             : State::stopping;
}

}  // namespace perfhost::kernel
