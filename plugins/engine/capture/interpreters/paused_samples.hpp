#pragma once

#include <map>

#include "abi/sample_layout.hpp"
#include "engine/capture/interpreters/pauses.hpp"

namespace perfhost::capture {

// The registers and the stack of a pause, as a sample would have them.
kernel::SampleTail tail_of(const Pause& pause);

// Makes one sample of each pause, for one thread. It has the pause's own moment, instruction and
// stack, and the periods of the kernel's samples that follow, so all sums stay the kernel's.
class PausedSamples {
 public:
  using Shared = std::shared_ptr<const Pause>;

  explicit PausedSamples(Pauses& pauses) : pauses_(pauses) {}

  // For a sample in user space. Null if it is to stay as it is.
  Shared pause_for(const perf_event_attr& attributes, const kernel::SampleHead& head,
                   std::uint64_t program_start) const {
    const std::uint64_t used = pauses_.are_any() ? time_between_samples(attributes) : 0;
    auto pause = used != 0 ? pauses_.take_for(head.tid, head.time, used) : nullptr;
    return pause && pause->time >= program_start ? pause : nullptr;
  }

  // False if `out` has no sample of that pause and event yet.
  bool add_to_earlier(const Shared& pause, const kernel::SampleLayout& layout,
                      const kernel::SampleHead& head, std::string& out) const;
  // For the sample at `start`, which has been given the pause's chain.
  void move_to(const Shared& pause, const perf_event_attr& attributes,
               const kernel::SampleLayout& layout, std::size_t start, std::string& out);
  void settle() { periods_.clear(); }  // `out` is no longer there.

 private:
  Pauses& pauses_;
  std::map<std::pair<Shared, const kernel::SampleLayout*>, std::size_t> periods_;  // Their offsets.
};

}  // namespace perfhost::capture
