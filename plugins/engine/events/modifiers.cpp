#include "engine/events/modifiers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/events/syntax.hpp"

namespace perfhost::events {
namespace {

constexpr int highest_precision = 3;

void check(std::string_view modifiers, std::ptrdiff_t earlier_precision) {
  for (std::size_t index = 0; index < modifiers.size(); ++index) {
    const char letter = modifiers[index];
    const auto place = modifiers.substr(index);
    const auto repeats = std::ranges::count(modifiers.substr(0, index), letter);
    if (modifier_letters.find(letter) == std::string_view::npos) {
      throw Mistake(place,
                    fmt::format("unknown modifier '{}'. Known: {}", letter, modifier_letters));
    }
    if (letter == 'p' && earlier_precision + repeats == highest_precision) {
      throw Mistake(place, "an event and its group take at most three 'p' modifiers");
    }
    if (letter != 'p' && repeats != 0) {
      throw Mistake(place, fmt::format("the modifier '{}' is repeated", letter));
    }
  }
}

}  // namespace

void apply_modifiers(std::string_view own, std::string_view of_group, EventRequest& event) {
  check(own, 0);
  check(of_group, std::ranges::count(own, 'p'));
  const auto all = std::string(own).append(of_group);
  const auto has = [&](char letter) { return all.find(letter) != std::string::npos; };
  auto& attributes = event.attributes;
  event.names_privilege = has('u') || has('k') || has('h');
  if (event.names_privilege) {
    attributes.exclude_user = !has('u');
    attributes.exclude_kernel = !has('k');
    attributes.exclude_hv = !has('h');
  }
  event.names_side = has('G') || has('H');
  attributes.exclude_guest = event.names_side ? !has('G') : all.empty();
  attributes.exclude_host = event.names_side && !has('H');
  attributes.exclude_idle = has('I');
  attributes.precise_ip = static_cast<unsigned>(std::ranges::count(all, 'p')) & 3U;
  attributes.pinned = has('D');
  attributes.exclusive = has('e');
  event.highest_precision = has('P');
  event.samples_group = has('S');
  event.weak_group = has('W');
}

std::string with_modifiers(std::string_view name, std::string_view modifiers) {
  const auto last_part = name.find_last_of(":/");
  const bool has_some = last_part != std::string_view::npos &&
                        name.find_first_not_of(modifier_letters, last_part + 1) == name.npos;
  return fmt::format("{}{}{}", name, has_some || modifiers.empty() ? "" : ":", modifiers);
}

}  // namespace perfhost::events
