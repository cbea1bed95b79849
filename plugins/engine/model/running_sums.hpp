#pragma once

#include <algorithm>
#include <vector>

#include "engine/model/batch.hpp"

namespace perfhost::model {

// Sums the samples that one thread meets again and again, so that they need no ids and go no
// further one by one. The first of a kind is never kept, so kinds come in the order that they would
// without this. A 64-bit digest stands for a kind: about one new kind in 10^15 is taken for
// another.
class RunningSums {
 public:
  static constexpr std::uint64_t no_digest = 0;  // Of a sample that cannot be summed.

  void prefetch(std::uint64_t digest) const { __builtin_prefetch(&sums_[slot_of(digest)], 1); }

  // False if the sample is to go on as a row.
  bool keep(std::uint64_t digest, std::uint64_t period, std::uint64_t time) {
    auto& sum = sums_[slot_of(digest)];
    // The earliest goes on too, so that the rows still tell how long the recording is.
    if (sum.digest != digest || digest == no_digest || time < earliest_) [[unlikely]] {
      earliest_ = std::min(earliest_, time);
      __builtin_prefetch(&examples_[slot_of(digest)], 1);
      return false;
    }
    sum.weight += {period, 1};
    sum.time = std::max(sum.time, time);
    return true;
  }

  // Offers such a row to start a sum. One that makes way for it is added to the batch.
  void offer(std::uint64_t digest, Batch& batch, std::uint32_t row);
  // Adds all that it has kept.
  void flush(Batch& batch);

 private:
  static constexpr int slot_bits = 14;

  struct Sum {
    std::uint64_t digest = no_digest;
    Weight weight;
    std::uint64_t time = 0;
  };
  struct Example {
    std::uint32_t event = 0;
    ThreadId thread;
    LocationId location;
    StackId stack;
    std::uint64_t ip = 0;
    std::int32_t cpu = 0;
    std::uint32_t samples_at_last_offer = 0;
  };

  static std::size_t slot_of(std::uint64_t digest) { return digest >> (64 - slot_bits); }
  void take_out(std::size_t slot, Batch& batch);

  std::vector<Sum> sums_ = std::vector<Sum>(1 << slot_bits);
  std::vector<Example> examples_ = std::vector<Example>(1 << slot_bits);
  std::uint64_t earliest_ = UINT64_MAX;
};

}  // namespace perfhost::model
