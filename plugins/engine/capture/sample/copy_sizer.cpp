#include "engine/capture/sample/copy_sizer.hpp"

#include <algorithm>

namespace perfhost::capture {

void CopySizer::note(const Demand& demand) {
  const std::scoped_lock lock(mutex_);
  demand_ = {demand_.samples + demand.samples, std::max(demand_.most_bytes, demand.most_bytes)};
}

std::uint32_t CopySizer::smallest_for(std::uint64_t bytes) const {
  const auto found = std::ranges::lower_bound(sizes_, bytes);
  return found != sizes_.end() ? *found : sizes_.back();
}

std::uint32_t CopySizer::choose(bool has_lost) {
  const std::scoped_lock lock(mutex_);
  const auto [samples, most_bytes] = demand_;
  if (most_bytes > size_ && size_ < sizes_.back()) {
    // A cut does not tell how much was missing. The program may well do the same again.
    size_ = smallest_for(std::uint64_t{8} * size_);
    samples_to_see_ = std::min<std::uint64_t>(4 * samples_to_see_, UINT32_MAX);
  } else if (samples >= samples_to_see_ || (has_lost && samples != 0)) {
    size_ = std::min(size_, smallest_for(most_bytes + most_bytes / 2));
    demand_ = {};
  }
  return size_;
}

}  // namespace perfhost::capture
