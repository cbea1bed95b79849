// What follows the "?" of a store's name.
#include "support/selection.hpp"

#include <cstdlib>

#include "targets.hpp"

namespace perfhost::fuzz {

bool parse_store_selection(std::string_view input) try {
  constexpr std::uint64_t now = 1'773'478'800'123'456'789;
  const auto selection = parse_selection(input, now);
  if (selection.until != 0 && selection.until <= selection.from) std::abort();
  if (parse_selection("since=" + moment_text(selection.from), now).from != selection.from)
    std::abort();
  for (const auto& match : selection.matches) {
    if (match.name.empty() || match.name == "since" || match.name == "until") std::abort();
  }
  return true;
} catch (const UsageError&) {
  return false;
}

Seeds store_selection_seeds() {
  return {"service=api&service=web&host!=a%26b&since=90m&until=now",
          "since=2026-03-14&until=2026-03-14T09:26:53+02:00",
          "pod=&since=@1700000000&until=2026-03-14 09:26Z"};
}

}  // namespace perfhost::fuzz
