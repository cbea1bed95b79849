#pragma once

#include <cstdint>

namespace perfhost::model {

// Why a stack does not reach its root.
struct Cut {
  enum class Cause : std::uint8_t {
    none,
    end_of_copy,
    end_of_copy_and_chain,
    no_rules,
    other_stack,  // It goes on in one that was not copied.
    unreadable,   // The copy stopped at a page that was not in memory.
    no_code,      // The rules gave a caller that is in no mapping.
    too_deep
  };
  static constexpr std::size_t cause_count = 8;
  // Leaves room in a record for the kernel's frames and the other fields.
  static constexpr std::size_t most_frames = 7000;

  Cause cause = Cause::none;
  std::uint32_t copy_bytes = 0;
  std::uint32_t chain_frames = 0;  // The kernel's limit.

  explicit operator bool() const { return cause != Cause::none; }
};

}  // namespace perfhost::model
