#include "parallel.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <perfhost/printer.hpp>

#include "os/file_descriptor.hpp"
#include "system/machine.hpp"

namespace perfhost::self_test {
namespace {

struct StartedJob {
  int pid;
  kernel::FileDescriptor output;
};

StartedJob start_job(const Job& job) {
  kernel::FileDescriptor output(memfd_create("output", MFD_CLOEXEC));
  if (!output) kernel::throw_errno("cannot keep the output of a check");
  flush_stdout();
  const int pid = fork();
  if (pid < 0) kernel::throw_errno("cannot start a process");
  if (pid != 0) return {pid, std::move(output)};
  prctl(PR_SET_PDEATHSIG, SIGTERM);  // It waits until the check's folder is gone.
  dup2(output.get(), STDOUT_FILENO);
  bool is_well = false;
  const auto status = guarded([&] { is_well = job(); });
  if (status.message != nullptr) std::fprintf(stderr, "%s\n", status.message);
  std::fflush(nullptr);
  _exit(is_well ? 0 : 1);
}

bool finish_job(const StartedJob& job) {
  int status = 0;
  if (waitpid(job.pid, &status, 0) != job.pid) kernel::throw_errno("cannot wait for a process");
  std::string text(static_cast<std::size_t>(job.output.status().st_size), '\0');
  job.output.read_at(text, 0);
  write_stdout(text);
  flush_stdout();
  return status == 0;
}

}  // namespace

bool run_in_turn(const std::vector<Job>& jobs) {
  return std::ranges::count_if(jobs, [](const Job& job) { return !job(); }) == 0;
}

bool run_in_parallel(const std::vector<Job>& jobs) {
  std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, there would be no status.
  const auto most = std::max<std::size_t>(2, kernel::Machine().online_cpus().size());
  std::deque<StartedJob> running;
  bool is_well = true;
  for (auto next = jobs.begin(); next != jobs.end() || !running.empty(); running.pop_front()) {
    while (next != jobs.end() && running.size() < most) running.push_back(start_job(*next++));
    is_well = finish_job(running.front()) && is_well;
  }
  return is_well;
}

}  // namespace perfhost::self_test
