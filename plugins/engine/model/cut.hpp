#pragma once

#include <cstdint>

namespace perfhost::model {

// Why a stack does not reach its root.
struct Cut {
  enum class Cause : std::uint8_t { none, end_of_copy, end_of_copy_and_chain, no_rules };

  Cause cause = Cause::none;
  std::uint32_t copy_bytes = 0;
  std::uint32_t chain_frames = 0;  // The kernel's limit.

  explicit operator bool() const { return cause != Cause::none; }
};

}  // namespace perfhost::model
