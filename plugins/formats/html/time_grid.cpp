#include "time_grid.hpp"

#include <algorithm>

namespace perfhost::html {
namespace {

// A recording of many cells gets fewer slots, to keep the page small and quick to open.
std::uint32_t most_slots(std::size_t cells) {
  if (cells > 1'500'000) return 128;
  return cells > 150'000 ? 256 : 1024;
}

}  // namespace

void TimeGrid::add(const Samples& samples) {
  const auto& batch = samples.columns();
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    const Weight weight = weight_of(batch, row);
    const std::uint32_t sum = sums_.add(
        {batch.event[row], batch.thread[row], batch.location[row], batch.stack[row], weight});
    add({sum, slot_of(batch.time[row]), weight});
  }
}

std::uint32_t TimeGrid::slot_of(std::uint64_t nanoseconds) {
  const std::uint64_t time = nanoseconds / 1000;
  if (start_ == 0) start_ = time;
  const std::uint64_t elapsed = std::max(time, start_) - start_;
  while (elapsed >> width_shift_ >= most_slots(cells_.size())) widen_slots();
  const auto slot = static_cast<std::uint32_t>(elapsed >> width_shift_);
  last_slot_ = std::max(last_slot_, slot);
  return slot;
}

void TimeGrid::widen_slots() {
  ++width_shift_;
  last_slot_ /= 2;
  latest_cells_ = ById<std::uint32_t>(no_id);
  for (const auto& cell : std::exchange(cells_, {})) add({cell.sum, cell.slot / 2, cell.weight});
}

void TimeGrid::add(const Cell& cell) {
  auto& latest = latest_cells_[cell.sum];
  if (latest != no_id && cells_[latest].slot == cell.slot) {
    cells_[latest].weight += cell.weight;
  } else {
    latest = static_cast<std::uint32_t>(cells_.size());
    cells_.push_back(cell);
  }
}

}  // namespace perfhost::html
