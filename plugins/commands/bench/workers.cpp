#include "workers.hpp"

#include <fmt/format.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include "os/file_descriptor.hpp"

namespace perfhost::bench {
namespace {

using CpuMask = std::array<cpu_set_t, 16>;  // One set holds only 1,024 CPUs.

enum Order : std::uint32_t { stay, go, go_home };

}  // namespace

// std::atomic's own waiting does not reach other processes, so this is a plain futex.
struct Workers::Gate {
  std::atomic<std::uint32_t> order = stay;
  std::atomic<std::size_t> prepared = 0;

  Order wait_for_order() {
    while (order == stay) syscall(SYS_futex, &order, FUTEX_WAIT, stay, nullptr);
    return static_cast<Order>(order.load());
  }
  void give(Order given) {
    order = given;
    syscall(SYS_futex, &order, FUTEX_WAKE, INT32_MAX);
  }
};

Pages::Pages(std::size_t size, int sharing)
    : data_(mmap(nullptr, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0)),
      size_(size) {
  if (data_ == MAP_FAILED) kernel::throw_errno(fmt::format("cannot map {} bytes", size));
}

Pages::~Pages() { munmap(data_, size_); }

void do_or_exit(const std::function<void()>& work) {
  const auto status = guarded(work);
  if (status.code == 0) return;
  if (status.message != nullptr) std::fprintf(stderr, "perfhost bench: %s\n", status.message);
  _exit(status.code);
}

Workers::Workers(Kind kind) : kind_(kind), gate_page_(sizeof(Gate), MAP_SHARED) {
  new (gate_page_.data()) Gate;
  std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, there would be no status.
}

Workers::~Workers() {
  if (gate().order == stay) gate().give(go_home);
  for (auto& thread : threads_) thread.join();
  for (const int pid : processes_) kill(pid, SIGKILL);
  for (const int pid : processes_) waitpid(pid, nullptr, 0);
}

Workers::Gate& Workers::gate() const { return *static_cast<Gate*>(gate_page_.data()); }

void Workers::add(const Task& work, const Task& prepare) {
  if (kind_ == Kind::threads) {
    try {
      threads_.emplace_back([this, work, prepare] { serve(work, prepare); });
    } catch (const std::system_error& error) {
      throw Error(fmt::format("cannot start thread {}: {}", threads_.size() + 1, error.what()));
    }
    return;
  }
  const int parent = getpid();
  const int pid = fork();
  if (pid < 0) kernel::throw_errno(fmt::format("cannot start process {}", processes_.size() + 1));
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) serve(work, prepare);
    _exit(0);
  }
  processes_.push_back(pid);
}

void Workers::serve(const Task& work, const Task& prepare) const {
  do_or_exit([&] {
    if (prepare) prepare();
    ++gate().prepared;
    if (gate().wait_for_order() == go) work();
  });
}

void Workers::wait_until_prepared() {
  while (gate().prepared < threads_.size() + processes_.size()) {
    if (!processes_.empty()) reap(WNOHANG);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

Clock::time_point Workers::start() {
  wait_until_prepared();
  const auto now = Clock::now();
  gate().give(go);
  return now;
}

void Workers::join() {
  for (auto& thread : threads_) thread.join();
  threads_.clear();
  while (!processes_.empty()) reap(0);
}

void Workers::reap(int options) {
  int status = 0;
  const int pid = waitpid(-1, &status, options);
  if (pid < 0 && errno != EINTR) kernel::throw_errno("cannot wait for the benchmark's processes");
  if (std::erase(processes_, pid) == 0 || status == 0) return;
  if (WIFEXITED(status)) throw Error("", WEXITSTATUS(status));  // It has said why.
  throw Error(fmt::format("a process of the benchmark died: {}", strsignal(WTERMSIG(status))));
}

std::vector<int> allowed_cpus() {
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof(mask), mask.data()) != 0) kernel::throw_errno("cannot list CPUs");
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < 8 * sizeof(mask); ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof(mask), mask.data())) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

void bind_to_cpus(std::span<const int> cpus) {
  CpuMask mask{};
  for (const int cpu : cpus) CPU_SET_S(static_cast<std::size_t>(cpu), sizeof(mask), mask.data());
  if (sched_setaffinity(0, sizeof(mask), mask.data()) != 0)
    kernel::throw_errno(fmt::format("cannot run on CPU {}", cpus.front()));
}

}  // namespace perfhost::bench
