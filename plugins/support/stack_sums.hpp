#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>

#include "support/ids.hpp"

namespace perfhost::samples {

struct Weight {
  std::uint64_t period = 0;
  std::uint64_t samples = 0;

  Weight& operator+=(const Weight& other) {
    period += other.period;
    samples += other.samples;
    return *this;
  }
};

struct StackSum {
  std::uint32_t event;
  std::uint32_t thread;
  std::uint32_t location;
  std::uint32_t stack;
  Weight weight;
};

// Sums samples before any is named, so that later work follows the number of distinct stacks.
class StackSums {
 public:
  void add(const Samples& samples);

  // One for each distinct event, thread, location and stack. This object is empty afterwards.
  std::vector<StackSum> take();

 private:
  StackSum& slot(std::uint32_t stack, std::uint32_t location) {
    return stack != PERFHOST_NO_STACK ? by_stack_[stack] : by_location_[location];
  }

  // Most stacks occur with one event and thread, so an array holds the first that each has.
  ById<StackSum> by_stack_;
  ById<StackSum> by_location_;
  boost::unordered_flat_map<std::pair<std::uint64_t, std::uint64_t>, Weight> others_;
};

// For a format that shows one event: drops the sums of all but the first, with a warning.
void keep_first_event(std::vector<StackSum>& sums, const Profile& profile, const Host& host);

}  // namespace perfhost::samples
