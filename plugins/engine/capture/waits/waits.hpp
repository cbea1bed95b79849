#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/capture/sample/existing_state.hpp"
#include "engine/capture/waits/blocked_stacks.hpp"
#include "engine/capture/waits/thread_times.hpp"
#include "engine/perfdata/event_index.hpp"

namespace perfhost::capture {

// Makes the samples of --off-cpu out of the kernel's records, which it takes in time order.
class Waits {
 public:
  struct Setup {
    const kernel::Machine& machine;
    std::span<const events::Event> opened;
    const perfdata::EventIndex& index;  // Of those.
    std::span<const events::Event> stored;
    const Target& target;
    UnwindingLink& link;
    const ExistingState& describer;
  };

  explicit Waits(const Setup& setup);

  // `rewrite` appends the sample as a recording would have it. Unwinding is spared where it is not
  // called.
  void play_sample(kernel::Record sample, const std::function<void(std::string&)>& rewrite,
                   std::string& out);
  void play_other(kernel::Record record, std::uint64_t time, std::string& out);
  // Reads the stacks that the kernel has not given. Without chains, each has one frame.
  void look_for_stacks(ChainMaker* chains);
  void settle(std::uint64_t now, std::string& out) { times_.settle(now, out); }
  ThreadTimes& times() { return times_; }

 private:
  void play_waking(kernel::Record sample, const std::function<void(std::string&)>& rewrite,
                   std::string& out);
  void name_stranger(const kernel::SampleHead& head, std::string& out);
  std::optional<ThreadTimes::Look> look_at(TargetThread thread, std::uint64_t waited,
                                           ChainMaker* chains);

  const kernel::Machine& machine_;
  const perfdata::EventIndex& index_;
  const ExistingState& describer_;
  UnwindingLink& link_;
  perf_event_attr first_;
  bool covers_all_;
  std::uint32_t switch_event_;  // Either may be no_id.
  std::uint32_t waking_event_;
  std::optional<kernel::SampleLayout> unwound_waking_;
  bool has_layout_of_first_;
  WaitSamples samples_;
  ThreadTimes times_;
  BlockedStacks stacks_;
  std::vector<TargetThread> running_at_first_;
  boost::unordered_flat_set<std::int32_t> strangers_;
};

}  // namespace perfhost::capture
