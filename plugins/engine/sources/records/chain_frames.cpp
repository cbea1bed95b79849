#include "engine/sources/records/chain_frames.hpp"

namespace perfhost::sources {

std::uint8_t mode_of_context(std::uint64_t context) {
  switch (context) {
    case PERF_CONTEXT_KERNEL:
      return PERFHOST_MODE_KERNEL;
    case PERF_CONTEXT_USER:
      return PERFHOST_MODE_USER;
    case PERF_CONTEXT_HV:
      return PERFHOST_MODE_HYPERVISOR;
    case PERF_CONTEXT_GUEST_KERNEL:
      return PERFHOST_MODE_GUEST_KERNEL;
    case PERF_CONTEXT_GUEST_USER:
      return PERFHOST_MODE_GUEST_USER;
    default:
      return PERFHOST_MODE_UNKNOWN;
  }
}

bool has_added_frames(const model::KernelSpace& kernel, const kernel::Words& chain) {
  for (std::size_t index = 0; kernel.has_added_frames && index < chain.size(); ++index) {
    if (!is_made_up(chain[index])) continue;
    // The mark of a cut has such an address too.
    const auto* mapping = kernel.modules.find(chain[index]);
    if (mapping != nullptr && symbols::NamedPlaces::is_made_up(chain[index] + mapping->bias))
      return true;
  }
  return false;
}

void ChainFrames::enter(std::uint64_t context) {
  const bool is_user = context == PERF_CONTEXT_USER;
  coming_.mode = mode_of_context(context);
  coming_.is_return = is_user && was_in_user_space_;
  coming_.is_folded = is_user && index_ != 0 && chain_[index_ - 1] == context;
}

std::optional<ChainFrame> ChainFrames::next() {
  for (; index_ < chain_.size() && chain_[index_] >= PERF_CONTEXT_MAX; ++index_)
    enter(chain_[index_]);
  if (index_ == chain_.size()) return std::nullopt;
  auto frame = coming_;
  frame.address = chain_[index_++];
  frame.is_return &= !is_made_up(frame.address);
  coming_.is_return = true;
  was_in_user_space_ |= frame.mode == PERFHOST_MODE_USER;
  return frame;
}

std::optional<ChainFrame> heir_of_folded_start(const model::KernelSpace& kernel,
                                               const kernel::Words& chain) {
  ChainFrames frames(chain);
  auto frame = frames.next();
  if (!frame || !frame->is_folded || !has_added_frames(kernel, chain)) return std::nullopt;
  while (frame && frame->is_folded) frame = frames.next();
  return frame;
}

}  // namespace perfhost::sources
