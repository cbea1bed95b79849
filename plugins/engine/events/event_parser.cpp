#include "events/event_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/suggest.hpp>
#include <stdexcept>

#include "events/generic_events.hpp"
#include "kernel/text_scanner.hpp"

namespace perfhost::events {
namespace {

const GenericEvent& find_generic(std::string_view name) {
  std::vector<std::string> known;
  for (const auto& event : generic_events()) {
    if (name == event.name || (!name.empty() && name == event.alias)) return event;
    known.emplace_back(event.name);
  }
  throw std::runtime_error(unknown_name_message("event", name, known));
}

void apply_modifiers(std::string_view modifiers, EventRequest& event) {
  const auto count = [&](char letter) { return std::ranges::count(modifiers, letter); };
  for (const char letter : modifiers) {
    if (std::string_view("ukhIGHpPDe").find(letter) == std::string_view::npos) {
      throw std::runtime_error(
          fmt::format("'{}' in '{}' is not one of the modifiers u, k, h, I, G, H, p, P, D and e",
                      letter, event.name));
    }
    if (count(letter) > (letter == 'p' ? 3 : 1)) {
      throw std::runtime_error(fmt::format("too many '{}' modifiers in '{}'", letter, event.name));
    }
  }
  auto& attributes = event.attributes;
  event.names_privilege = count('u') + count('k') + count('h') != 0;
  if (event.names_privilege) {
    attributes.exclude_user = count('u') == 0;
    attributes.exclude_kernel = count('k') == 0;
    attributes.exclude_hv = count('h') == 0;
  }
  const bool names_side = count('G') + count('H') != 0;
  attributes.exclude_guest = names_side ? count('G') == 0 : modifiers.empty();
  attributes.exclude_host = names_side && count('H') == 0;
  attributes.exclude_idle = count('I') != 0;
  attributes.pinned = count('D') != 0;
  attributes.exclusive = count('e') != 0;
  attributes.precise_ip = static_cast<unsigned>(count('p')) & 3U;
  event.highest_precision = count('P') != 0;
}

EventRequest parse_event(std::string_view text) {
  kernel::TextScanner parts(text);
  const auto& generic = find_generic(parts.until(':'));
  EventRequest event{.name = std::string(text)};
  event.attributes.size = sizeof(perf_event_attr);
  event.attributes.type = generic.type;
  event.attributes.config = generic.config;
  apply_modifiers(parts.rest(), event);
  return event;
}

}  // namespace

std::vector<EventRequest> parse_events(std::string_view list) {
  if (list.find_first_of("{}/") != std::string_view::npos) {
    throw std::runtime_error(
        fmt::format("'{}': event groups and PMU terms are not supported", list));
  }
  std::vector<EventRequest> events;
  kernel::TextScanner items(list);
  do {
    const auto item = kernel::TextScanner(items.until(',')).rest();
    events.push_back(parse_event(item.substr(0, item.find_last_not_of(' ') + 1)));
  } while (!items.done());
  return events;
}

}  // namespace perfhost::events
