#pragma once

#include <array>
#include <optional>

#include "call_table.hpp"
#include "engine/base/ids.hpp"

namespace perfhost::trace {

// Who did something, and when. The thread and the stack are ids of the recording.
struct Moment {
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::uint64_t time = 0;
  ThreadId thread;
  StackId stack;
};

struct Argument {
  std::uint64_t value = 0;
  std::optional<std::string> text;  // A path, or the name of a descriptor.
  bool is_cut = false;              // The path goes on.
};

struct Call {
  const CallType* type = nullptr;
  Moment start;           // Without an entry, this is its end.
  bool has_entry = true;  // Otherwise it began before the trace, or in the thread's parent.
  std::array<Argument, 6> arguments;
  std::optional<std::int64_t> result;  // Nothing if it was not seen to return.
  std::optional<std::uint64_t> duration;

  // errno, or 0.
  int error() const {
    constexpr std::int64_t largest_error = 4095;
    const std::int64_t value = result.value_or(0);
    // That call gives back whatever a register held when the signal came.
    return value < 0 && value >= -largest_error && !type->is_sigreturn() ? static_cast<int>(-value)
                                                                         : 0;
  }
};

}  // namespace perfhost::trace
