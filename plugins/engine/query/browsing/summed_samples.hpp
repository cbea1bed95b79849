#pragma once

#include <deque>

#include "engine/model/batch.hpp"
#include "engine/query/grouping/tuples.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::browsing {

// One example of each kind of sample, with the sum of all that were like it.
class SummedSamples {
 public:
  // Samples are alike if they share an event, a thread, a stack and the caller's `distinction`.
  // Returns the row of the example.
  std::uint32_t add(const model::Batch& batch, std::uint32_t row, std::uint64_t distinction,
                    const Weight& weight);

  const model::Batch& examples() const { return examples_; }
  std::span<const Weight> weights() const { return weights_; }
  std::uint64_t distinction(std::uint32_t row) const { return distinctions_[row]; }
  Weight total_of(std::uint32_t event) const {
    return event < totals_.size() ? totals_[event] : Weight();
  }

 private:
  grouping::Tuples contexts_;
  StackSums sums_;  // In the order of the examples.
  model::Batch examples_;
  std::vector<Weight> weights_;
  std::vector<Weight> totals_;  // By event.
  std::vector<std::uint64_t> distinctions_;
  std::deque<std::string> payloads_;
};

}  // namespace perfhost::browsing
