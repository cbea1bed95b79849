#include "time_grid.hpp"

#include <algorithm>

namespace perfhost::html {
namespace {

// A recording of many cells gets fewer slots, to keep the page small and quick to open.
std::uint32_t most_slots(std::size_t cells) {
  if (cells > 1'500'000) return 128;
  return cells > 150'000 ? 256 : 1024;
}

constexpr perfhost_wait in_state(std::uint32_t state) {
  return {.state = state, .waker_thread = PERFHOST_NO_THREAD, .waker_stack = PERFHOST_NO_STACK};
}

}  // namespace

void TimeGrid::add(const Samples& samples) {
  const auto& batch = samples.columns();
  for (const std::uint64_t time : std::span(batch.time, batch.count)) {
    if (start_ == 0 && !is_fixed()) start_ = time / 1000;
    last_time_ = std::max(last_time_, time);
  }
  fit_slots();
  has_states_ = has_states_ || batch.waits != nullptr;
  if (has_states_ || running_period_ != 0) return add_with_waits(batch);
  std::vector<std::uint32_t> sums(batch.count);
  sums_.add(batch, batch.thread, sums.data());
  constexpr std::uint32_t ahead = 8;
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    if (row + 2 * ahead < batch.count) {
      __builtin_prefetch(&latest_cells_[sums[row + 2 * ahead]]);
      if (const std::uint32_t soon = latest_cells_[sums[row + ahead]]; soon != no_id)
        __builtin_prefetch(&cells_[soon]);
    }
    add({sums[row], slot_of(batch.time[row]), weight_of(batch, row)});
  }
  fit_slots();
}

void TimeGrid::add_with_waits(const perfhost_samples& batch) {
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    const auto weight = weight_of(batch, row);
    const auto wait = wait_of(batch, row);
    const std::uint32_t sum = sums_.add({batch.event[row], id_of({batch.thread[row], wait}),
                                         batch.location[row], batch.stack[row], weight});
    if (wait.state != PERFHOST_STATE_RUNNING && start_ != 0 && !is_fixed()) {
      add_wait(sum, batch.time[row], weight);
    } else {
      add({sum, slot_of(batch.time[row]), weight});
    }
    fit_slots();
  }
}

perfhost_wait TimeGrid::wait_of(const perfhost_samples& batch, std::uint32_t row) const {
  if (batch.waits != nullptr) return batch.waits[row];
  const bool is_wait =
      !has_states_ && batch.event[row] == 0 && batch.period[row] != running_period_;
  return in_state(is_wait ? PERFHOST_STATE_BLOCKED : PERFHOST_STATE_RUNNING);
}

std::uint32_t TimeGrid::id_of(const Context& context) {
  const auto [state, reason, waker_thread, waker_stack] = context.wait;
  const auto [entry, is_new] = context_ids_.try_emplace(
      {context.thread, state, reason, waker_thread, waker_stack}, contexts_.size());
  if (is_new) contexts_.push_back(context);
  return entry->second;
}

TimeGrid::Context TimeGrid::context_of(const StackSum& sum) const {
  if (contexts_.empty()) return {sum.thread(), in_state(PERFHOST_STATE_RUNNING)};
  return contexts_[sum.context];
}

// Each slot gets its part of the time, and the last one the sample.
void TimeGrid::add_wait(std::uint32_t sum, std::uint64_t end, Weight weight) {
  const std::uint64_t begin = end - std::min(end, weight.period);
  start_by(begin / 1000);
  const std::uint32_t last = slot_of(end);
  for (std::uint32_t slot = slot_of(begin); slot < last; ++slot) {
    const std::uint64_t rest = end - 1000 * (start_ + (slot + 1) * slot_width());
    add({sum, slot, {.period = std::exchange(weight.period, rest) - rest}});
  }
  add({sum, last, weight});
}

// A wait may begin before the first sample. Whole slots are put in front, so the others stay true.
void TimeGrid::start_by(std::uint64_t microseconds) {
  if (microseconds >= start_) return;
  const auto missing = [&] { return (start_ - microseconds + slot_width() - 1) >> width_shift_; };
  while (missing() + slot_of(last_time_) >= most_slots(cells_.size())) widen_slots();
  const std::uint64_t count = std::min(missing(), (start_ - 1) >> width_shift_);
  start_ -= count * slot_width();
  for (auto& cell : cells_) cell.slot += static_cast<std::uint32_t>(count);
}

void TimeGrid::add(Cell cell) {
  if (link(cell, static_cast<std::uint32_t>(cells_.size()))) cells_.push_back(cell);
}

std::uint32_t TimeGrid::slot_of(std::uint64_t nanoseconds) const {
  const std::uint64_t elapsed = std::max(nanoseconds / 1000, start_) - start_;
  if (is_fixed())
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>(elapsed / fixed_width_, fixed_count_ - 1));
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(elapsed >> width_shift_, UINT32_MAX));
}

// Slots that are too many stay so, whatever comes later. The order therefore makes no difference.
void TimeGrid::fit_slots() {
  while (!is_fixed() && slot_of(last_time_) >= most_slots(cells_.size())) widen_slots();
}

void TimeGrid::widen_slots() {
  ++width_shift_;
  latest_cells_ = ById<std::uint32_t>(no_id);
  std::uint32_t kept = 0;
  for (auto cell : cells_) {
    cell.slot /= 2;
    if (link(cell, kept)) cells_[kept++] = cell;
  }
  cells_.resize(kept);
}

// Adds it to the cell of its sum and slot. If there is none, it is to be stored at that index.
bool TimeGrid::link(Cell& cell, std::uint32_t index) {
  auto* next = &latest_cells_[cell.sum];
  while (*next != no_id && cells_[*next].slot > cell.slot) next = &cells_[*next].earlier;
  if (*next != no_id && cells_[*next].slot == cell.slot) {
    cells_[*next].weight += cell.weight;
    return false;
  }
  cell.earlier = std::exchange(*next, index);
  return true;
}

}  // namespace perfhost::html
