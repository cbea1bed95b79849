#pragma once

#include "engine/model/running_sums.hpp"
#include "engine/sources/records/slice.hpp"
#include "engine/sources/records/stack_builder.hpp"

namespace perfhost::sources {

// Keeps back the samples of a slice that are like some that one thread has resolved before. It goes
// by their bytes, so those cost a single lookup.
class Sieve {
 public:
  Sieve(const perfdata::EventIndex& events, const model::ReadSettings& settings,
        const StackBuilder& stacks, kernel::ByteOrder order)
      : events_(events), settings_(settings), stacks_(stacks), order_(order) {}

  struct Sample {
    const char* bytes;
    std::uint32_t stretch;
    std::uint32_t row;  // For the caller.
    std::uint64_t digest;
    std::uint64_t period;
    std::uint64_t time;
  };
  // Gives the others, which live until the next call.
  std::span<Sample> sift(const Slice& slice);

  model::RunningSums& sums() { return sums_; }

 private:
  template <kernel::ByteOrder Order>
  std::span<Sample> list(const Slice& slice);
  std::uint64_t digest_of_tail(std::uint64_t start, kernel::Record sample,
                               std::uint32_t event) const;
  void distinguish(const Slice& slice, std::span<Sample> samples);

  const perfdata::EventIndex& events_;
  const model::ReadSettings& settings_;
  const StackBuilder& stacks_;
  kernel::ByteOrder order_;
  model::RunningSums sums_;
  std::vector<Sample> samples_;
  model::Batch columns_;
  std::vector<std::uint64_t> distinctions_;
};

}  // namespace perfhost::sources
