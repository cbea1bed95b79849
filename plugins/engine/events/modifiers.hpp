#pragma once

#include <string_view>

#include "engine/events/event_request.hpp"

namespace perfhost::events {

constexpr std::string_view modifier_letters = "ukhIGHpPSDWe";

// A group's modifiers add to those of its members. Throws Mistake.
void apply_modifiers(std::string_view own, std::string_view of_group, EventRequest& event);

// "cycles" to "cycles:u", "cycles:p" to "cycles:pu", "cpu/event=1/" to "cpu/event=1/u".
std::string with_modifiers(std::string_view name, std::string_view modifiers);

}  // namespace perfhost::events
