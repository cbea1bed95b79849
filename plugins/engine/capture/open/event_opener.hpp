#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "engine/capture/open/target.hpp"
#include "engine/events/event_request.hpp"
#include "perf/counter.hpp"

namespace perfhost::capture {

struct OpenedEvent {
  std::vector<kernel::Site> sites;
  std::vector<kernel::Counter> counters;   // One for each site.
  std::vector<std::uint32_t> stack_sizes;  // Likewise. A site is listed once for each.
  std::string why_unsupported;             // Set where the machine cannot measure it.
};

struct OpeningPolicy {
  // Sampling needs every event, so it takes cpu-clock for cycles. Counting goes on without one.
  enum class Purpose : bool { sampling, counting };

  Purpose purpose;
  std::function<std::vector<kernel::Site>(const events::EventRequest&)> sites_of;
  std::function<void(const events::EventRequest&)> on_attempt;  // Optional.
};

// The kernel has refused an event.
class EventRefused : public Error {
 public:
  using Error::Error;
};

// cpu-clock, with the settings of `cycles`.
events::EventRequest as_clock(events::EventRequest cycles);

// Opens each group at the sites of its events, less the threads that have ended. Throws with the
// cause. Where the kernel refuses an event, it is changed to the nearest that the kernel takes:
// less precision, user space alone, no group if that is weak.
std::vector<OpenedEvent> open_events(const kernel::Machine& machine,
                                     std::span<events::EventRequest> events,
                                     const OpeningPolicy& policy);

// These switch the leaders, which their members follow.
enum class Start : bool { all, all_but_workloads };  // The workload's exec starts its events.
void enable_events(std::span<const events::EventRequest> events,
                   std::span<const OpenedEvent> opened, Start which);
void switch_stack_size(const OpenedEvent& opened,
                       std::uint32_t stack_size);  // While it is enabled.
void disable_events(std::span<const events::EventRequest> events,
                    std::span<const OpenedEvent> opened);

}  // namespace perfhost::capture
