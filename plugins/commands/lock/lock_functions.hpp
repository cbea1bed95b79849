// What the names of functions say about locks.
#pragma once

#include <optional>
#include <perfhost/profile.hpp>

#include "lock_type.hpp"

namespace perfhost::lock {

// Whose layout a program's lock has.
enum class Library : std::uint8_t { unknown, pthread, rust };

struct FutexUse {
  LockType type = LockType::other_futex;
  Library library = Library::unknown;
};

// What a function waits for on a futex, if it is a known one.
std::optional<FutexUse> futex_use_of(std::string_view function);

// Whether a frame is part of the locking, and not of the code that wanted the lock.
bool is_kernel_locking(const StackFrame& frame);
bool is_program_locking(const StackFrame& frame);

}  // namespace perfhost::lock
