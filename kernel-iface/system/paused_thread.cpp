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
#include <cerrno>
#include <csignal>
#include <mutex>
#include <utility>
#include <vector>

#include "os/file_descriptor.hpp"

namespace perfhost::kernel {
namespace {

// A thread that is paused when we stop would stay so until we go on. A handler needs globals.
// NOLINTBEGIN(*-avoid-non-const-global-variables)
std::atomic<int> paused_count = 0;
std::atomic<bool> is_stopping = false;
struct sigaction earlier_stop_action{};
// NOLINTEND(*-avoid-non-const-global-variables)

void stop_after_pauses(int number) {
  const int error = errno;
  is_stopping = true;
  constexpr timespec moment{0, 1'000'000};
  for (int turn = 0; turn < 500 && paused_count != 0; ++turn) nanosleep(&moment, nullptr);
  struct sigaction own{};
  sigaction(number, &earlier_stop_action, &own);
  raise(number);
  sigaction(number, &own, nullptr);
  is_stopping = false;
  errno = error;
}

void delay_stops() {
  struct sigaction own{};
  own.sa_handler = stop_after_pauses;
  own.sa_flags = SA_RESTART | SA_NODEFER;
  sigaction(SIGTSTP, &own, &earlier_stop_action);
}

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
    : counted_(&paused_count), pid_(pid), tid_(tid), is_own_child_(is_own_child) {
  ++paused_count;
  static std::once_flag once;
  std::call_once(once, delay_stops);
  errno = EAGAIN;
  if (is_stopping || ptrace(PTRACE_SEIZE, tid, 0L, 0L) != 0) throw_errno("ptrace");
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
