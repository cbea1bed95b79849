#pragma once

#include <map>
#include <set>
#include <string>

#include "abi/sample_layout.hpp"

namespace perfhost::capture {

// Holds the sample that a thread took as it blocked. When the thread runs again, that becomes a
// sample of the clock event, whose period is the time between. Both events have one layout.
class BlockedTime {
 public:
  BlockedTime(const perf_event_attr& clock, std::uint64_t clock_id)
      : layout_(clock), clock_id_(clock_id) {}

  void hold(std::string sample);
  void play_switch(kernel::Record record, std::uint64_t time, std::string& out);

  // A thread that has exited leaves its CPU once more, for good.
  void begin(std::int32_t tid) { exited_.erase(tid); }
  void end(std::int32_t tid) { exited_.insert(tid); }

  // Charges the threads that are still blocked up to this time.
  void settle(std::uint64_t time, std::string& out);

 private:
  void charge(std::string& sample, std::uint64_t time, std::string& out) const;

  kernel::SampleLayout layout_;
  std::uint64_t clock_id_;
  std::map<std::int32_t, std::string> held_;  // By thread.
  std::set<std::int32_t> exited_;
};

}  // namespace perfhost::capture
