#pragma once

#include <span>
#include <string>

#include "abi/sample_layout.hpp"
#include "engine/events/event.hpp"

namespace perfhost::capture {

// Writes the samples of the three events that a recording has for waits. They have one layout.
class WaitSamples {
 public:
  enum class Kind : std::uint8_t { blocked, runnable, wakeup, running };

  // Those are the last. The first takes `running`, if it is a clock with their layout.
  explicit WaitSamples(std::span<const events::Event> events);

  // One that has yet to be given its kind, time and period. The chain may be empty.
  std::string make(const kernel::SampleHead& head, std::string_view chain) const;
  void append(const std::string& sample, Kind kind, std::uint64_t time, std::uint64_t period,
              std::string& out) const;

 private:
  perf_event_attr attributes_;
  kernel::SampleLayout layout_;
  std::array<std::uint64_t, 4> ids_{};
};

}  // namespace perfhost::capture
