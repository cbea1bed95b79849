#pragma once

#include <cstdint>

namespace perfhost::node {

// In nanoseconds of CLOCK_MONOTONIC. Memory is read well after the sample that it explains.
struct Moment {
  std::uint64_t sampled = 0;
  std::uint64_t now = 0;
};

// When an address was seen to hold what a cache says. The collector frees and moves objects, so an
// entry serves only the samples from before its latest check. Samples come in batches, and so that
// is one check for each batch.
class Sighting {
 public:
  explicit Sighting(Moment moment) : first_(moment.now), seen_(moment.now), checked_(moment.now) {}

  bool needs_check(Moment moment) const { return moment.sampled > checked_; }
  bool is_missing(Moment moment) const { return moment.sampled > seen_; }
  bool holds(Moment moment) const {
    return !is_missing(moment) && !(is_disputed_ && is_new(moment));
  }
  // If not, it was seen both before the sample and after, which leaves no doubt.
  bool is_new(Moment moment) const { return moment.sampled < first_; }

  void confirm(Moment moment) { seen_ = checked_ = moment.now; }
  void miss(Moment moment) { checked_ = moment.now; }
  // If the other was there only just now, nothing tells which of them a sample was in.
  void succeed(const Sighting& other, Moment moment) {
    is_disputed_ = is_disputed_ || other.seen_ + recent > moment.sampled;
  }
  // The process has ended. Its last samples can only go by what was seen just before.
  void outlive() {
    seen_ += recent;
    checked_ = UINT64_MAX;
  }

 private:
  static constexpr std::uint64_t recent = 250'000'000;

  std::uint64_t first_;
  std::uint64_t seen_;
  std::uint64_t checked_;
  bool is_disputed_ = false;
};

}  // namespace perfhost::node
