#pragma once

#include <deque>

#include "engine/query/grouping/tally.hpp"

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
  struct Kind {
    grouping::Tally::Key ids;
    std::uint64_t distinction;

    bool operator==(const Kind&) const = default;
    friend std::size_t hash_value(const Kind& kind) {
      return hash_value(kind.ids) * golden_ratio + kind.distinction;
    }
  };

  boost::unordered_flat_map<Kind, std::uint32_t> rows_;
  model::Batch examples_;
  std::vector<Weight> weights_;
  std::vector<Weight> totals_;  // By event.
  std::vector<std::uint64_t> distinctions_;
  std::deque<std::string> payloads_;
};

}  // namespace perfhost::browsing
