#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace perfhost::lock {

enum class LockType : std::uint8_t {
  // The kernel's.
  semaphore,
  spinlock,
  rwlock_read,
  rwlock_write,
  rwsem_read,
  rwsem_write,
  rt_mutex,
  rt_rwlock_read,
  rt_rwlock_write,
  percpu_read,
  percpu_write,
  mutex,
  unknown,
  // A program's.
  user_mutex,
  user_rwlock_read,
  user_rwlock_write,
  // These are no locks, though a program waits for them on a futex too.
  condition_variable,
  other_futex
};

constexpr bool is_kernels(LockType type) { return type < LockType::user_mutex; }
constexpr bool is_lock(LockType type) { return type < LockType::condition_variable; }

std::string_view name_of(LockType type);    // Such as "rwsem:R".
std::string_view family_of(LockType type);  // Such as "rwsem".
std::optional<LockType> type_named(std::string_view name);

// From the flags of lock:contention_begin.
LockType kernel_type(std::uint64_t flags);

// From a list of names and families. Throws UsageError.
std::vector<LockType> parse_types(std::string_view list);

}  // namespace perfhost::lock
