// The events that the kernel numbers alike on every machine.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace perfhost::events {

struct GenericEvent {
  std::uint32_t type;
  std::uint64_t config;
  std::string_view name;
  std::string_view alias;
};

std::span<const GenericEvent> generic_events();

// A name for an event whose recording gives it none, such as "cycles:u".
std::string name_from_attributes(const perf_event_attr& attributes);

}  // namespace perfhost::events
