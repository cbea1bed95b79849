#include "system/waiting_thread.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "os/file_descriptor.hpp"
#include "support/text_scanner.hpp"
#include "system/own_tracefs.hpp"
#include "system/sysfs.hpp"
#include "system/tracefs.hpp"

namespace perfhost::kernel {
namespace {

// Others, such as epoll_wait, or a read from a socket with a time limit, would fail with EINTR.
bool restarts(long call) {
  constexpr auto calls = std::to_array<long>({SYS_futex, SYS_nanosleep, SYS_clock_nanosleep,
                                              SYS_ppoll, SYS_pselect6, SYS_wait4, SYS_waitid,
#ifdef SYS_poll
                                              SYS_poll, SYS_select, SYS_pause,
#endif
                                              SYS_flock, SYS_rt_sigsuspend, SYS_restart_syscall});
  return std::ranges::count(calls, call) != 0;
}

// Each line reads as "[<0>] do_wait+0x5a/0x100".
std::vector<std::string> kernel_functions_of(const std::string& folder) {
  std::vector<std::string> functions;
  const auto stack = text_of(folder + "/stack");
  for (TextScanner lines(stack); !lines.done();) {
    TextScanner line(lines.line());
    line.word();
    const auto place = line.word();
    functions.emplace_back(place.substr(0, place.find('+')));
  }
  if (const auto function = functions.empty() ? text_of(folder + "/wchan") : "";
      function.size() > 1)
    functions.emplace_back(TextScanner(function).line());
  return functions;
}

}  // namespace

std::optional<WaitingThread> waiting_thread(const Machine& machine, int pid, int tid) {
  const auto folder = fmt::format("{}/{}/task/{}", machine.proc_root, pid, tid);
  // The call's number comes first, and these two last.
  const auto text = text_of(folder + "/syscall");
  WaitingThread found;
  for (TextScanner words(TextScanner(text).line()); !words.rest().empty();) {
    found.stack_pointer = std::exchange(
        found.instruction, std::strtoull(std::string(words.word()).c_str(), nullptr, 0));
  }
  if (found.stack_pointer == 0 || found.instruction == 0) return std::nullopt;
  found.may_be_paused = restarts(std::strtol(text.c_str(), nullptr, 10));
  std::size_t size = 0;
  syscall(SYS_get_robust_list, tid, &found.thread_data, &size);
  found.kernel_functions = kernel_functions_of(folder);
  return found;
}

std::optional<WakingTracepoint> waking_tracepoint(const Machine& machine) {
  constexpr ino_t first_pid_namespace = 0xeffffffc;
  if (struct stat own{}; stat("/proc/self/ns/pid", &own) == 0 && own.st_ino != first_pid_namespace)
    return std::nullopt;
  const Tracefs mounted(machine);
  const auto own = mounted.problem().empty() ? FileDescriptor() : mount_own_tracefs();
  const auto folder = (own ? fmt::format("/proc/self/fd/{}", own.get()) : mounted.root()) +
                      "/events/sched/sched_waking/";
  const auto id = number_in(folder + "id");
  const auto format = text_of(folder + "format");
  constexpr std::string_view field = " pid;\toffset:";
  const std::size_t place = format.find(field);
  if (!id || place == std::string::npos) return std::nullopt;
  return WakingTracepoint{
      static_cast<std::uint64_t>(*id),
      TextScanner(std::string_view(format).substr(place + field.size())).number()};
}

}  // namespace perfhost::kernel
