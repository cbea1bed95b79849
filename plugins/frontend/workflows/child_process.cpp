#include "frontend/workflows/child_process.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <perfhost/printer.hpp>

#include "support/printable.hpp"

namespace perfhost::frontend {

int run_in_child(const std::function<int()>& work) {
  flush_stdout();
  std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, there would be no status.
  const int pid = fork();
  if (pid < 0) kernel::throw_errno("cannot start a process");
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int code = 0;
    const auto status = guarded([&] { code = work(); });
    if (status.message != nullptr)
      std::fprintf(stderr, "%s\n", printable_lines(status.message).c_str());
    std::fflush(nullptr);
    _exit(status.code != 0 ? status.code : code);
  }
  int status = 0;
  if (waitpid(pid, &status, 0) != pid) kernel::throw_errno("cannot wait for a process");
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Outcome try_in_child(const Scratch& scratch, unsigned most_seconds,
                     const std::function<Outcome()>& work) {
  const auto reason_path = scratch.path() + "/reason";
  const int status = run_in_child([&] {
    scratch.allow_interruptions();
    alarm(most_seconds);
    const auto outcome = work();
    std::ofstream(reason_path) << outcome.reason;
    return outcome.verdict;
  });
  if (status == 128 + SIGALRM) return {1, fmt::format("it took over {} s", most_seconds)};
  if (status > 128) return {1, fmt::format("it crashed: {}", strsignal(status - 128))};
  const auto reason = kernel::read_file(reason_path);
  if (!reason) return {1, fmt::format("it ended the process, with status {}", status)};
  return {status, *reason};
}

}  // namespace perfhost::frontend
