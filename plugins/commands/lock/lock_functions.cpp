#include "lock_functions.hpp"

#include <algorithm>
#include <array>

namespace perfhost::lock {
namespace {

// A function whose name has both parts.
struct WaitingFunction {
  std::string_view owner;
  std::string_view action;
  FutexUse use;
};

constexpr auto waiting_functions = std::to_array<WaitingFunction>({
    {"lll_", "lock_wait", {LockType::user_mutex, Library::pthread}},
    {"pthread_mutex_", "lock", {LockType::user_mutex, Library::pthread}},
    {"pthread_rwlock_", "rdlock", {LockType::user_rwlock_read, Library::pthread}},
    {"pthread_rwlock_", "wrlock", {LockType::user_rwlock_write, Library::pthread}},
    {"pthread_cond_", "", {LockType::condition_variable, Library::pthread}},
    {"Mutex", "::lock_contended", {LockType::user_mutex, Library::rust}},
    {"RwLock", "::read_contended", {LockType::user_rwlock_read, Library::rust}},
    {"RwLock", "::write_contended", {LockType::user_rwlock_write, Library::rust}},
    {"Condvar", "::wait", {LockType::condition_variable, Library::rust}},
});

// The starts of names, without their underscores.
constexpr auto kernel_locking = std::to_array<std::string_view>({"perf_trace_",
                                                                 "do_perf_trace_",
                                                                 "traceiter_",
                                                                 "trace_contention_",
                                                                 "do_trace_contention_",
                                                                 "queued_",
                                                                 "native_queued_",
                                                                 "pv_queued_",
                                                                 "raw_spin_",
                                                                 "raw_read_",
                                                                 "raw_write_",
                                                                 "do_raw_",
                                                                 "spin_lock",
                                                                 "read_lock",
                                                                 "write_lock",
                                                                 "mutex_lock",
                                                                 "ww_mutex_",
                                                                 "rwsem_down_",
                                                                 "down_",
                                                                 "percpu_down_",
                                                                 "percpu_rwsem_",
                                                                 "rt_mutex_",
                                                                 "rt_spin_",
                                                                 "rt_read_",
                                                                 "rt_write_",
                                                                 "rtlock_",
                                                                 "rwbase_"});

constexpr auto program_locking = std::to_array<std::string_view>(
    {"std::", "core::", "gthread_", "glibcxx_rwlock_", "libcpp_", "pthread_", "lll_", "futex_",
     "GI_", "internal_syscall_", "syscall_cancel", "timedwait", "mtx_", "cnd_"});

constexpr auto locking_libraries = std::to_array<std::string_view>(
    {"libc.so", "libc-2.", "libpthread", "ld-musl", "libstdc++", "libc++"});

// Without debug information, these stand for a thread's own function, which is inlined into them.
constexpr auto thread_starts = std::to_array<std::string_view>(
    {"thread::_State_impl<", "__thread_proxy", "__rust_begin_short_backtrace"});

std::string_view without_decoration(std::string_view name) {
  return name.substr(std::min(name.size(), name.find_first_not_of("_<")));
}

bool starts_with_any(std::string_view name, std::span<const std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
}

}  // namespace

std::optional<FutexUse> futex_use_of(std::string_view function) {
  for (const auto& [owner, action, use] : waiting_functions) {
    const std::size_t at = function.find(owner);
    // A C++ template may have pthread_mutex_t among its arguments.
    const bool is_plain = use.library == Library::rust || function.find(':') == function.npos;
    if (at != function.npos && is_plain && function.find(action, at) != function.npos) return use;
  }
  return std::nullopt;
}

bool is_kernel_locking(const StackFrame& frame) {
  const auto name = without_decoration(frame.name);
  return name.substr(0, name.find('.')) == "down" || starts_with_any(name, kernel_locking);
}

bool is_program_locking(const StackFrame& frame) {
  if (std::ranges::any_of(thread_starts,
                          [&](auto part) { return frame.name.find(part) != frame.name.npos; }))
    return false;
  return frame.symbol.mode == PERFHOST_MODE_KERNEL || frame.name == "syscall" ||
         starts_with_any(frame.file.name, locking_libraries) ||
         starts_with_any(without_decoration(frame.name), program_locking);
}

}  // namespace perfhost::lock
