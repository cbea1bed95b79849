#include "os/scheduling.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <stdexcept>

#include "os/file_descriptor.hpp"

namespace perfhost::kernel {

RealtimePriority::RealtimePriority(int priority) {
  if (priority == 0) return;
  const int policy = sched_getscheduler(0);
  sched_getparam(0, &before_);
  const sched_param wanted{.sched_priority = priority};
  if (sched_setscheduler(0, SCHED_FIFO, &wanted) != 0) {
    if (errno != EPERM) throw_errno("cannot take a real-time priority");
    throw std::runtime_error(fmt::format(
        "the real-time priority {0} is not allowed: it needs root or 'ulimit -r {0}', and a cgroup "
        "that has real-time to give",
        priority));
  }
  policy_before_ = policy;
}

RealtimePriority::~RealtimePriority() {
  if (policy_before_ >= 0) sched_setscheduler(0, policy_before_, &before_);
}

Affinity::Affinity(std::span<const int> cpus) {
  if (cpus.empty() || sched_getaffinity(0, sizeof(before_), before_.data()) != 0) return;
  CpuSet wanted{};
  for (const int cpu : cpus)
    CPU_SET_S(static_cast<std::size_t>(cpu), sizeof(wanted), wanted.data());
  has_moved_ = sched_setaffinity(0, sizeof(wanted), wanted.data()) == 0;
}

Affinity::~Affinity() {
  if (has_moved_) sched_setaffinity(0, sizeof(before_), before_.data());
}

}  // namespace perfhost::kernel
