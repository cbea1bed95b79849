// The events that have the same name and number on every machine.
#pragma once

#include <span>
#include <string_view>

#include "engine/events/event_request.hpp"

namespace perfhost::events {

struct GenericEvent {
  std::uint32_t type;
  std::uint64_t config;
  std::string_view name;
  std::string_view alias;
  std::string_view summary;
  Tool tool = Tool::none;
};

// Hardware, software and tool events.
std::span<const GenericEvent> generic_events();

// One of those or a cache event, without its name.
std::optional<EventRequest> find_generic_event(std::string_view name);

// What the kernel hands to the core PMU to translate.
inline bool is_generic_hardware(const perf_event_attr& attributes) {
  return attributes.type == PERF_TYPE_HARDWARE || attributes.type == PERF_TYPE_HW_CACHE;
}

// Without the type of a hybrid CPU's PMU, which a generic hardware event has in its upper half.
inline std::uint64_t generic_config(const perf_event_attr& attributes) {
  return is_generic_hardware(attributes) ? attributes.config & PERF_HW_EVENT_MASK
                                         : attributes.config;
}

// Sets the type and config, and the unit of a clock.
EventRequest numbered_event(std::uint32_t type, std::uint64_t config);

// A name for an event whose recording gives it none, such as "cycles:u".
std::string name_from_attributes(const perf_event_attr& attributes);

}  // namespace perfhost::events
