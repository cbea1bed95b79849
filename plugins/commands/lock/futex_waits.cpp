#include "futex_waits.hpp"

#include <linux/futex.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace perfhost::lock {
namespace {

// What nearly every mutex keeps in its word while it is held and has waiters.
constexpr std::uint32_t contended = 2;

// A thread that takes longer to sleep again is taken to have had the lock in between.
constexpr std::uint64_t longest_retry = 10'000'000;

enum class Action : std::uint8_t { sleep, lock_with_priority, wake, other };

Action action_of(std::uint64_t operation) {
  constexpr int lock_pi2 = 13;  // Of Linux 5.14.
  switch (static_cast<int>(operation) & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_WAIT_REQUEUE_PI:
      return Action::sleep;
    case FUTEX_LOCK_PI:
    case lock_pi2:
      return Action::lock_with_priority;
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
    case FUTEX_WAKE_OP:
    case FUTEX_UNLOCK_PI:
      return Action::wake;
    default:
      return Action::other;
  }
}

// A lock for readers and writers has two words to sleep on.
std::uint64_t offset_in_lock(const FutexUse& use, std::uint64_t address, std::uint32_t value) {
  if (use.type != LockType::user_rwlock_read && use.type != LockType::user_rwlock_write) return 0;
  if (use.library == Library::rust) return use.type == LockType::user_rwlock_write ? 4 : 0;
  const bool is_glibc = value <= 3;  // musl has one word, with its top bit set.
  return is_glibc ? 8 + address % 8 : 0;
}

}  // namespace

FutexWaits::FutexWaits(const Profile& profile, Contention& found)
    : profile_(profile),
      found_(found),
      enter_(profile, "syscalls:sys_enter_futex", "uaddr,op,val"),
      exit_(profile, "syscalls:sys_exit_futex", "ret") {}

void FutexWaits::take(const Sample& sample) {
  latest_time_ = std::max(latest_time_, sample.time);
  if (enter_.took(sample)) enter(sample);
  if (exit_.took(sample)) exit(sample);
}

// The last call of a thread that dies in it has returned, so this one's return was lost.
void FutexWaits::take(const Change& change) {
  latest_time_ = std::max(latest_time_, change.time);
  if (change.kind != PERFHOST_CHANGE_EXIT) return;
  const auto found = threads_.find(profile_.thread(change.thread).tid);
  if (found == threads_.end()) return;
  auto& thread = found->second;
  if (thread.is_asleep && thread.sleeps.back().wait.begin < change.time) thread.is_asleep = false;
}

void FutexWaits::enter(const Sample& sample) {
  const std::uint64_t address = enter_.field(sample, 0);
  const std::uint64_t operation = enter_.field(sample, 1);
  const Action action = action_of(operation);
  auto& thread = threads_[profile_.thread(sample.thread).tid];
  thread.is_asleep = false;
  if (action == Action::other) return;
  const Scope scope = (operation & FUTEX_PRIVATE_FLAG) != 0 ? Scope::process : Scope::processes;
  const Call call(sample, found_.locks.find(profile_, sample, address, scope), address);
  if (action != Action::wake) {
    return fall_asleep(thread, call, action == Action::lock_with_priority,
                       static_cast<std::uint32_t>(enter_.field(sample, 2)), sample);
  }
  thread.has_just_slept = false;
  wakes_.push_back(call);
  if (!thread.sleeps.empty() && thread.sleeps.back().word == call.lock)
    words_[call.lock].was_woken_by_sleeper = true;
}

void FutexWaits::fall_asleep(Thread& thread, const Call& call, bool inherits_priority,
                             std::uint32_t value, const Sample& sample) {
  const auto use = inherits_priority ? FutexUse{LockType::user_mutex} : use_of(call.stack);
  Sleep sleep{{call, use.type}, call.lock};
  const std::uint64_t offset = offset_in_lock(use, call.address, value);
  if (offset != 0) {
    sleep.wait.address -= offset;
    sleep.wait.lock = &found_.locks.find(profile_, sample, sleep.wait.address, call.lock->scope);
  }
  constexpr std::uint64_t word_of_writers = 12;
  sleep.must_wake = offset == 0 ? value == contended : offset == word_of_writers;

  auto& word = words_[call.lock];
  word.lock = sleep.wait.lock;
  word.is_always_contended &= value == contended;
  if (thread.has_just_slept) {
    auto& previous = thread.sleeps.back();
    previous.is_retried = previous.has_ended && previous.wait.lock == sleep.wait.lock &&
                          call.time - previous.wait.end < longest_retry;
  }
  thread.sleeps.push_back(sleep);
  thread.is_asleep = true;
}

void FutexWaits::exit(const Sample& sample) {
  auto& thread = threads_[profile_.thread(sample.thread).tid];
  if (!std::exchange(thread.is_asleep, false)) return;
  auto& sleep = thread.sleeps.back();
  sleep.wait.end = std::max(sleep.wait.begin, sample.time);
  sleep.has_ended = true;
  thread.has_just_slept = static_cast<std::int64_t>(exit_.field(sample, 0)) != -ETIMEDOUT;
}

FutexUse FutexWaits::use_of(std::uint32_t stack) {
  const auto [entry, is_new] = uses_.try_emplace(stack);
  if (!is_new) return entry->second;
  for (const auto& frame : profile_.frames(stack)) {
    if (const auto use = futex_use_of(frame.name)) return entry->second = *use;
  }
  return entry->second;
}

void FutexWaits::finish(bool has_lost_samples) {
  for (auto& [tid, thread] : threads_) {
    if (thread.is_asleep && !has_lost_samples) {
      auto& last = thread.sleeps.back();
      last.wait.end = latest_time_;
      last.has_ended = true;
      if (is_lock(last.wait.type)) ++found_.unfinished_waits;
    }
    add_waits(thread);
  }
  for (auto wake : wakes_) {
    const auto word = words_.find(wake.lock);
    if (word == words_.end() || word->second.lock == nullptr) continue;
    const Lock* lock = word->second.lock;
    wake.address -= wake.lock->address - lock->address;
    wake.lock = lock;
    found_.unlocks[lock].push_back(wake);
  }
}

void FutexWaits::add_waits(const Thread& thread) {
  bool goes_on = false;
  for (const auto& sleep : thread.sleeps) {
    if (sleep.has_ended && goes_on) {
      found_.waits.back().end = sleep.wait.end;
    } else if (sleep.has_ended) {
      auto& wait = found_.waits.emplace_back(sleep.wait);
      // This finds the mutex in code without names, and that of a condition variable.
      if (!is_lock(wait.type) && words_.at(sleep.word).acts_as_mutex())
        wait.type = LockType::user_mutex;
    }
    goes_on = sleep.is_retried && sleep.must_wake && is_lock(found_.waits.back().type);
  }
}

}  // namespace perfhost::lock
