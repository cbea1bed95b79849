#include "engine/query/event_switch.hpp"

#include <fmt/format.h>

#include "engine/query/sample_filter.hpp"

namespace perfhost::query {

EventSwitch::EventSwitch(const model::SwitchEvents& names, std::span<const events::Event> events,
                         const model::CoreTypes& core_types)
    : shows_own_events_(names.are_shown), is_on_(names.on.empty()) {
  const auto find = [&](std::string_view option, const std::string& list) {
    try {
      return list.empty() ? std::set<std::uint32_t>() : parse_events(list, events, core_types);
    } catch (const Error& error) {
      throw UsageError(fmt::format("option --{}: {}", option, error.what()));
    }
  };
  on_ = find("switch-on", names.on);
  off_ = find("switch-off", names.off);
}

// An event that is named twice turns the switch over each time.
bool EventSwitch::passes(std::uint32_t event) {
  const bool was_on = is_on_;
  if (!on_.contains(event) && !off_.contains(event)) return was_on;
  is_on_ = was_on ? !off_.contains(event) : on_.contains(event);
  return shows_own_events_ && (was_on || is_on_);
}

}  // namespace perfhost::query
