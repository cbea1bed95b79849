#pragma once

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
  };

  // In time order.
  void add(const Samples& samples);

  const std::vector<StackSum>& sums() const { return sums_.all(); }
  const std::vector<Cell>& cells() const { return cells_; }

  // In microseconds, which is what `--time` is usually written in.
  std::uint64_t start() const { return start_; }
  std::uint64_t slot_width() const { return std::uint64_t{1} << width_shift_; }
  // 0 if the samples have no times.
  std::uint32_t slot_count() const { return start_ != 0 ? last_slot_ + 1 : 0; }

 private:
  std::uint32_t slot_of(std::uint64_t nanoseconds);
  void widen_slots();
  void add(const Cell& cell);

  StackSums sums_;
  std::vector<Cell> cells_;
  ById<std::uint32_t> latest_cells_{no_id};  // By sum.
  std::uint64_t start_ = 0;
  unsigned width_shift_ = 0;
  std::uint32_t last_slot_ = 0;
};

}  // namespace perfhost::html
