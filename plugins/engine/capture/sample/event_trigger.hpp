#pragma once

#include <map>

#include "engine/capture/open/event_opener.hpp"
#include "perf/ring_buffer.hpp"

namespace perfhost::capture {

// Tells when any of some events has happened to the target. They are in no recording.
class EventTrigger {
 public:
  EventTrigger(const kernel::Machine& machine, std::vector<events::EventRequest> events,
               const Target& target, bool inherits);

  void start() const { enable_events(requests_, opened_, Start::all_but_workloads); }
  int descriptor() const { return wakeups_.get(); }  // Poll this, and then ask the next.
  bool take_firing();

 private:
  struct Ring {
    const kernel::Counter* owner;
    kernel::RingBuffer buffer;
  };

  void connect(const kernel::Counter& counter, kernel::Site site);

  kernel::RaisedFileLimit file_limit_;
  std::vector<events::EventRequest> requests_;
  std::vector<OpenedEvent> opened_;
  std::map<int, Ring> rings_;  // By CPU, or else by thread.
  kernel::FileDescriptor wakeups_;
};

}  // namespace perfhost::capture
