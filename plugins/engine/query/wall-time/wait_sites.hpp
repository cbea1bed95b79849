#pragma once

#include <unordered_map>

#include "engine/model/sample_source.hpp"

namespace perfhost::query {

// What the stack of a thread that waits, or that wakes another, says.
class WaitSites {
 public:
  struct Site {
    // Up to the program's own function, without those that only wait for it, or wake.
    StackId stack = no_stack;
    LocationId location;
    std::uint64_t address = 0;
    // If an interrupt was served on top of the thread: the frames of that alone.
    StackId interrupt = no_stack;
    std::uint32_t reason = PERFHOST_REASON_UNKNOWN;
    std::uint32_t reason_of_woken = PERFHOST_REASON_UNKNOWN;
  };

  explicit WaitSites(model::SampleSource& source) : source_(source) {}

  const Site& at(StackId stack);
  std::uint32_t reason_for(StackId waiter, StackId waker);  // A PERFHOST_REASON_*.

 private:
  Site examine(StackId stack);
  StackId own_part(StackId stack);
  StackId interrupt_in(StackId stack);
  StackId stand_in();

  model::SampleSource& source_;
  std::unordered_map<std::uint32_t, Site> sites_;
};

}  // namespace perfhost::query
