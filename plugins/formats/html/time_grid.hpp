#pragma once

#include <array>
#include <perfhost/profile.hpp>

#include "support/stack_sums.hpp"

namespace perfhost::html {

// Sums samples by stack and by slot of time. Slots widen as the recording goes on, so that their
// number stays bounded without knowing its length.
class TimeGrid {
 public:
  struct Cell {
    std::uint32_t sum;  // An index into sums().
    std::uint32_t slot;
    Weight weight;
    std::uint32_t earlier = no_id;  // The cell of that sum with the next lower slot.
  };

  // What keeps the samples of one stack apart.
  struct Context {
    std::uint32_t thread;
    perfhost_wait wait;
  };

  // A wait is spread over the slots that it took, so rows must not be sums. Recordings of 1.0 have
  // no states: there, a wait is a sample of the first event that has not the `running_period`.
  explicit TimeGrid(std::uint64_t running_period = 0) : running_period_(running_period) {}

  // Slots that stay as they are, for samples that were summed in them.
  TimeGrid(TimeSlots slots, std::uint32_t count)
      : running_period_(0),
        start_(slots.start / 1000),
        fixed_width_(slots.width / 1000),
        fixed_count_(count) {}

  // In any order after the first sample. The result is the same, but for the order of the cells.
  void add(const Samples& samples);

  bool takes_sums() const {
    return start_ != 0 && running_period_ == 0 && !has_states_ && !is_fixed();
  }

  // Whether the recording itself says how its threads waited.
  bool has_states() const { return has_states_; }
  Context context_of(const StackSum& sum) const;

  const std::vector<StackSum>& sums() const { return sums_.all(); }
  const std::vector<Cell>& cells() const { return cells_; }

  // In microseconds, which is what `--time` is usually written in.
  std::uint64_t start() const { return start_; }
  std::uint64_t slot_width() const {
    return is_fixed() ? fixed_width_ : std::uint64_t{1} << width_shift_;
  }
  // 0 if the samples have no times.
  std::uint32_t slot_count() const {
    if (is_fixed()) return fixed_count_;
    return start_ != 0 ? slot_of(last_time_) + 1 : 0;
  }

 private:
  bool is_fixed() const { return fixed_count_ != 0; }
  void add_with_waits(const perfhost_samples& batch);
  perfhost_wait wait_of(const perfhost_samples& batch, std::uint32_t row) const;
  std::uint32_t id_of(const Context& context);
  void add_wait(std::uint32_t sum, std::uint64_t end, Weight weight);
  void start_by(std::uint64_t microseconds);
  void add(Cell cell);
  std::uint32_t slot_of(std::uint64_t nanoseconds) const;
  void fit_slots();
  void widen_slots();
  bool link(Cell& cell, std::uint32_t index);

  std::uint64_t running_period_;
  bool has_states_ = false;
  // Empty in a recording without waits, where a sum's context is its thread.
  std::vector<Context> contexts_;
  boost::unordered_flat_map<std::array<std::uint32_t, 5>, std::uint32_t> context_ids_;
  StackSums sums_;
  std::vector<Cell> cells_;
  ById<std::uint32_t> latest_cells_{no_id};  // By sum.
  std::uint64_t start_ = 0;
  std::uint64_t fixed_width_ = 0;
  std::uint32_t fixed_count_ = 0;
  unsigned width_shift_ = 0;
  std::uint64_t last_time_ = 0;  // In nanoseconds.
};

}  // namespace perfhost::html
