// Reads the call chains that have added frames. See added_frames.hpp.
#pragma once

#include <optional>

#include "engine/model/process_history.hpp"
#include "engine/sources/records/added_frames.hpp"

namespace perfhost::sources {

struct ChainFrame {
  std::uint64_t address;
  std::uint8_t mode;  // Of the space that the address is in.
  bool is_return;
  bool is_folded;
};

std::uint8_t mode_of_context(std::uint64_t context);

// In any other chain, a context that is repeated means nothing.
bool has_added_frames(const model::KernelSpace& kernel, const kernel::Words& chain);

// Gives the frames of such a chain, from the innermost.
class ChainFrames {
 public:
  explicit ChainFrames(const kernel::Words& chain) : chain_(chain) {}

  std::optional<ChainFrame> next();

 private:
  void enter(std::uint64_t context);

  kernel::Words chain_;
  std::size_t index_ = 0;
  ChainFrame coming_{0, PERFHOST_MODE_USER, false, false};
  bool was_in_user_space_ = false;
};

// If a chain starts in a folded frame, the first that is not. A sample's own cost goes there.
std::optional<ChainFrame> heir_of_folded_start(const model::KernelSpace& kernel,
                                               const kernel::Words& chain);

}  // namespace perfhost::sources
