// Keeps the recorder's own doings out of the samples of tracepoints.
#pragma once

#include <span>

#include "engine/events/event_request.hpp"
#include "engine/perfdata/event_index.hpp"
#include "system/machine.hpp"

namespace perfhost::capture {

// Has the kernel drop what it can: a filter names one thread, and by its id outside any container.
void exclude_recorder(const kernel::Machine& machine, std::span<events::EventRequest> events);

// Drops the rest.
class OwnSamples {
 public:
  explicit OwnSamples(std::span<const events::Event> events);

  void remove_from(std::string& records) const;  // For any thread.

 private:
  bool is_own(kernel::Record record) const;

  perfdata::EventIndex index_;
  std::vector<bool> are_tracepoints_;
  int pid_;
};

}  // namespace perfhost::capture
