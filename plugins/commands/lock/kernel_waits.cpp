#include "kernel_waits.hpp"

#include <utility>

namespace perfhost::lock {

KernelWaits::KernelWaits(const Profile& profile, Contention& found)
    : profile_(profile),
      found_(found),
      begin_(profile, "lock:contention_begin", "lock_addr,flags"),
      end_(profile, "lock:contention_end", "lock_addr") {}

void KernelWaits::take(const Sample& sample) {
  if (begin_.took(sample)) begin(sample);
  if (end_.took(sample)) end(sample);
}

KernelWaits::Key KernelWaits::key_of(const Sample& sample, std::uint64_t address) const {
  const std::int32_t tid = profile_.thread(sample.thread).tid;
  return {tid > 0 ? tid : ~sample.cpu, address};  // Each CPU has a task 0 of its own.
}

void KernelWaits::begin(const Sample& sample) {
  const std::uint64_t address = begin_.field(sample, 0);
  const std::uint64_t flags = begin_.field(sample, 1);
  const auto key = key_of(sample, address);
  const LockType type = kernel_type(flags);
  // A mutex begins again at each change between spinning and sleeping. Any other wait that begins
  // twice has lost its end.
  if (const auto earlier = begun_.find(key);
      earlier != begun_.end() && type == LockType::mutex &&
      std::exchange(earlier->second.latest_flags, flags) != flags)
    return;
  const auto& lock = found_.locks.find(profile_, sample, address, Scope::kernel);
  begun_.insert_or_assign(key, Begun{{{sample, lock, address}, type}, flags});
}

void KernelWaits::end(const Sample& sample) {
  const auto begun = begun_.extract(key_of(sample, end_.field(sample, 0)));
  if (!begun || sample.time < begun.mapped().wait.begin) return;
  found_.waits.emplace_back(begun.mapped().wait).end = sample.time;
}

}  // namespace perfhost::lock
