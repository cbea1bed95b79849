#include "choices.hpp"

#include <algorithm>

namespace perfhost::sched {

void NumberSet::declare(Options& options, std::string_view names, std::string help) {
  options.on_value(names, "LIST", std::move(help), [this](std::string_view list) {
    std::ranges::copy(parse_ranges(list), std::back_inserter(ranges_));
  });
}

bool NumberSet::contains(std::int32_t number) const {
  return std::ranges::any_of(ranges_, [&](const auto& range) {
    return range.contains(static_cast<std::uint64_t>(number));
  });
}

}  // namespace perfhost::sched
