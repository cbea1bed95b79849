#pragma once

#include <ctime>
#include <functional>

#include "engine/model/cut.hpp"
#include "engine/unwind/added_frame.hpp"
#include "engine/unwind/code_view.hpp"
#include "engine/unwind/cursor.hpp"

namespace perfhost::unwind {

// What a sample holds of a thread's user space.
struct Sampled {
  const kernel::SampleHead& head;
  const kernel::SampleTail& tail;
  kernel::ByteOrder order;
  std::uint64_t register_mask;
  bool is_in_kernel;
  bool has_monotonic_time;
  // The limit that stopped the copy. Nothing if it ran into memory that cannot be read.
  std::optional<std::uint64_t> copy_limit;
  std::span<const Piece> pieces = {};

  // The rest are for a recorder alone.
  std::span<const std::uint64_t> pointer_chain = {};  // What the kernel found in user space.
  bool chain_is_full = false;                         // It stopped at its limit of frames.
  const perfhost_listed_stack* listed = nullptr;      // With only what the copy itself tells.
  // Gives the address that stands for it, or 0 to leave it out.
  const std::function<std::uint64_t(const AddedFrame&)>* add_frame = nullptr;
};

inline bool has_monotonic_time(const perf_event_attr& attributes) {
  return attributes.use_clockid && attributes.clockid == CLOCK_MONOTONIC;
}

// Of the kernel's own copy.
inline std::optional<std::uint64_t> limit_of_copy(const kernel::SampleTail& tail) {
  if (tail.user_stack.empty() || tail.user_stack.size() != tail.user_stack_room)
    return std::nullopt;
  return tail.user_stack_room;
}

struct UserStack {
  // A frame of a runtime's own.
  struct Folded {
    std::size_t index;     // Among the addresses.
    std::uint64_t bottom;  // Its stack pointer, and its caller's or else the same.
    std::uint64_t top;
  };

  std::vector<std::uint64_t> addresses;  // As in a call chain: the sampled one, then returns.
  std::vector<Folded> folded;
  bool reads_process = false;  // A plugin did, and would have found less a little later.
  model::Cut::Cause cut = model::Cut::Cause::none;
  std::uint64_t needed_bytes = 0;  // How much of the sampled stack the walk read, or asked for.
  // If the cut is `unreadable`: from the stack pointer to the word that the copy lacked.
  std::uint64_t wanted_start = 0;
  std::uint64_t wanted_bytes = 0;
};

// Unwinds the stack copy. Where that ends, it goes on along the kernel's chain of frame pointers,
// but only through functions that are known to keep one.
void walk_user_stack(CodeView& code, const Sampled& sampled, UserStack& stack);

}  // namespace perfhost::unwind
