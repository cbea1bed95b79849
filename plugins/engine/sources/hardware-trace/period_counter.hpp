#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace perfhost::hardware_trace {

// Says which instructions become samples.
class PeriodCounter {
 public:
  // As in perf, a period of time is rounded down to a power of two of ticks, and an instruction is
  // taken to last one tick until the trace next tells the time.
  PeriodCounter(std::uint64_t period, bool counts_ticks)
      : period_(counts_ticks ? std::bit_floor(period) : period), counts_ticks_(counts_ticks) {
    left_ = period_;
  }

  // How many instructions will have run when the next sample is due. At least 1.
  std::uint64_t left() const { return left_; }
  std::uint64_t passed() const { return passed_; }
  void pass(std::uint64_t instructions) {
    left_ -= instructions;
    passed_ += instructions;
  }

  // Passes all that are left, and gives the number that the sample stands for.
  std::uint64_t take_sample() {
    pass(left_);
    const std::uint64_t boundary = now() & ~(period_ - 1);
    last_boundary_ = boundary > last_boundary_ ? boundary : last_boundary_ + period_;
    left_ = counts_ticks_ ? ticks_left() : period_;
    return passed_ - std::exchange(passed_at_sample_, passed_);
  }

  void set_time(std::uint64_t ticks) {
    ticks_ = ticks;
    passed_at_time_ = passed_;
    if (counts_ticks_) left_ = ticks_left();
  }

  // The time for which tracing was off is owed no sample.
  void resume() {
    if (!counts_ticks_) return;
    last_boundary_ = std::max(last_boundary_, (now() + 1) & ~(period_ - 1));
    left_ = ticks_left();
  }

 private:
  std::uint64_t now() const { return ticks_ + (passed_ - passed_at_time_); }
  std::uint64_t ticks_left() const {
    const std::uint64_t boundary = now() & ~(period_ - 1);
    if (boundary == last_boundary_) return period_ - (now() - boundary);
    return boundary > last_boundary_ ? 1 : period_;
  }

  std::uint64_t period_;
  bool counts_ticks_;
  std::uint64_t left_;
  std::uint64_t passed_ = 0;
  std::uint64_t passed_at_sample_ = 0;
  std::uint64_t passed_at_time_ = 0;
  std::uint64_t ticks_ = 0;
  std::uint64_t last_boundary_ = 0;
};

}  // namespace perfhost::hardware_trace
