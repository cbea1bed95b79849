// Which samples of a store are wanted, as in "profiles.db?service=api&since=1h".
#pragma once

#include <perfhost/stored_profile.hpp>
#include <string>
#include <string_view>

namespace perfhost {

// Reads what follows the "?". `now` is in nanoseconds since 1970. Throws UsageError.
StoreSelection parse_selection(std::string_view text, std::uint64_t now);

// To the second, as a selection takes it: "2026-03-14T09:26:53Z".
std::string moment_text(std::uint64_t nanoseconds);

struct StoreName {
  std::string location;
  std::string selection;
};

// Cuts a name at the "?" that follows a URL or the path of a file. Any other name, such as that of
// a file which itself has a "?", is all location.
StoreName split_store_name(const std::string& name);

}  // namespace perfhost
