#include "workspace.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <perfhost/plugin.hpp>
#include <random>
#include <thread>

#include "system/own_tracefs.hpp"
#include "system/sysfs.hpp"

namespace perfhost::calls {
namespace {

kernel::FileDescriptor mount_if_needed(const kernel::Machine& machine) {
  if (kernel::Tracefs(machine).problem().empty()) return {};
  auto mount = kernel::mount_own_tracefs();
  if (!mount) throw Error("timing calls needs root, and a kernel with tracefs: use sudo");
  return mount;
}

// A killed recorder's events may be open for a moment longer.
void remove_when_free(const kernel::ProbeEvents& events, const kernel::Probe& probe) {
  for (int tries = 0; tries < 600 && events.has_event(probe.group, probe.name); ++tries) {
    try {
      events.remove(probe);
    } catch (const std::runtime_error&) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }
}

}  // namespace

Workspace::Workspace(const kernel::Machine& machine, const std::string& beside)
    : own_tracefs_(mount_if_needed(machine)),
      events_(machine),
      group_(fmt::format("perfhost_{:08x}", std::random_device()())),
      folder_(beside + ".XXXXXX") {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) kernel::throw_errno("cannot make a pipe");
  const kernel::FileDescriptor far_end(ends[0]);
  lifeline_ = kernel::FileDescriptor(ends[1]);
  if (mkdtemp(folder_.data()) == nullptr) kernel::throw_errno("cannot write beside " + beside);
  cleaner_ = fork();
  if (cleaner_ == 0) clean_up_after(far_end.get());
  if (cleaner_ > 0) return;
  rmdir(folder_.c_str());
  throw Error("cannot start a process");
}

Workspace::~Workspace() {
  lifeline_ = {};
  while (waitpid(cleaner_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Workspace::add(std::span<const kernel::Probe> probes) const {
  for (auto probe : probes) {
    events_.require(probe.kind);
    probe.group = group_;
    events_.add(probe);
  }
}

void Workspace::clean_up_after(int lifeline) const {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  setsid();
  for (const auto& name : kernel::names_in("/proc/self/fd")) {
    const int descriptor = std::stoi(name);
    if (descriptor != lifeline && descriptor != own_tracefs_.get()) close(descriptor);
  }
  char nothing = 0;
  while (read(lifeline, &nothing, 1) < 0 && errno == EINTR) {
  }
  _exit(guarded([this] {
          std::error_code ignored;
          std::filesystem::remove_all(folder_, ignored);
          for (const auto& probe : events_.list()) {
            if (probe.group == group_) remove_when_free(events_, probe);
          }
        }).code);
}

}  // namespace perfhost::calls
