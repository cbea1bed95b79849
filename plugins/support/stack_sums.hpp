#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <perfhost/profile.hpp>
#include <utility>
#include <vector>

#include "support/id_index.hpp"
#include "support/ids.hpp"

namespace perfhost {

struct Weight {
  std::uint64_t period = 0;
  std::uint64_t samples = 0;

  Weight& operator+=(const Weight& other) {
    period += other.period;
    samples += other.samples;
    return *this;
  }
};

inline Weight weight_of(const perfhost_samples& batch, std::uint32_t row) {
  return {batch.period[row], batch.sample_count != nullptr ? batch.sample_count[row] : 1};
}

struct StackSum {
  std::uint32_t event;
  std::uint32_t context;  // Whatever else keeps samples apart.
  std::uint32_t location;
  std::uint32_t stack;
  Weight weight = {};

  std::uint32_t thread() const { return context; }  // Unless the caller gave other contexts.

  bool is_like(const StackSum& other) const {
    return event == other.event && context == other.context && location == other.location &&
           stack == other.stack;
  }
};

// Sums samples before any is named, so that later work follows the number of distinct stacks.
class StackSums {
 public:
  // With threads as the contexts.
  void add(const Samples& samples) { add(samples.columns(), samples.columns().thread); }
  // `indexes` is optional, and gets that of each row's sum.
  void add(const perfhost_samples& batch, const std::uint32_t* contexts,
           std::uint32_t* indexes = nullptr);

  // Returns the index of its sum.
  std::uint32_t add(const StackSum& sample) {
    auto& first = first_sum(sample.stack, sample.location);
    const std::uint32_t index =
        first != no_id && sums_[first].is_like(sample) ? first : find_or_start(sample, first);
    sums_[index].weight += sample.weight;
    return index;
  }

  // In the order in which they were first met.
  const std::vector<StackSum>& all() const { return sums_; }
  std::vector<StackSum> take() { return std::move(std::exchange(*this, {}).sums_); }

 private:
  std::uint32_t& first_sum(std::uint32_t stack, std::uint32_t location) {
    return stack != PERFHOST_NO_STACK ? by_stack_[stack] : by_location_[location];
  }
  std::uint32_t find_or_start(const StackSum& sample, std::uint32_t& first);

  std::vector<StackSum> sums_;
  // Most stacks occur with one event in one context, so arrays find the first sum of each.
  ById<std::uint32_t> by_stack_{no_id};
  ById<std::uint32_t> by_location_{no_id};
  IdIndex others_;
};

}  // namespace perfhost
