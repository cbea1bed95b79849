#include "os/workload.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

namespace perfhost::kernel {
namespace {

[[noreturn]] void run_child(int channel, char* const* arguments, Workload::Output output) {
  prctl(PR_SET_NAME, Workload::name_before_exec);
  if (output == Workload::Output::to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
  char go = 0;
  if (read(channel, &go, 1) == 1) {
    execvp(arguments[0], arguments);
    const int cause = errno;
    send(channel, &cause, sizeof(cause), MSG_NOSIGNAL);
  }
  _exit(127);
}

std::chrono::nanoseconds duration_of(timeval time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

}  // namespace

Workload::Workload(const std::vector<std::string>& command, Output output, const sigset_t& blocked)
    : program_(command.at(0)) {
  auto words = command;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("socketpair");
  }
  channel_ = FileDescriptor(ends[0]);
  const FileDescriptor child_end(ends[1]);
  std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, there would be no status.
  pid_ = fork();
  if (pid_ < 0) throw_errno("cannot start a process");
  if (pid_ == 0) {
    close(channel_.get());
    sigprocmask(SIG_SETMASK, &blocked, nullptr);
    run_child(child_end.get(), arguments.data(), output);
  }
}

Workload::~Workload() {
  const bool started = !channel_;
  channel_ = {};  // A child that is still waiting exits when this closes.
  if (started) signal(SIGTERM);
  reap(started ? WNOHANG : 0);
}

void Workload::start() {
  send(channel_.get(), "!", 1, MSG_NOSIGNAL);
  // A successful exec closes the child's end without a word.
  int cause = 0;
  if (channel_.read({reinterpret_cast<char*>(&cause), sizeof(cause)}) == sizeof(cause)) {
    errno = cause;
    throw_errno("cannot run '" + program_ + "'");
  }
  channel_ = {};
}

void Workload::signal(int number) const {
  if (!exit_status_) kill(pid_, number);
}

std::optional<int> Workload::poll_exit() { return reap(WNOHANG); }

std::optional<int> Workload::wait_for_exit(std::chrono::milliseconds patience) {
  constexpr std::chrono::milliseconds step(2);
  for (; !poll_exit() && patience.count() > 0; patience -= step) std::this_thread::sleep_for(step);
  return exit_status_;
}

std::optional<int> Workload::reap(int options) {
  int status = 0;
  rusage usage{};
  // A stop is for the thread of ours that has paused it.
  siginfo_t news{};
  const bool has_ended =
      !exit_status_ &&
      waitid(P_PID, static_cast<id_t>(pid_), &news, options | WEXITED | WNOWAIT) == 0 &&
      news.si_pid != 0 && news.si_code != CLD_TRAPPED;
  if (has_ended && wait4(pid_, &status, options, &usage) == pid_) {
    fatal_signal_ = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    exit_status_ = fatal_signal_ != 0 ? 128 + fatal_signal_ : WEXITSTATUS(status);
    cpu_times_ = {duration_of(usage.ru_utime), duration_of(usage.ru_stime)};
  }
  return exit_status_;
}

}  // namespace perfhost::kernel
