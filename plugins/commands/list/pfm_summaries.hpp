#pragma once

#include <array>

#include "engine/events/event_catalog.hpp"

namespace perfhost::listing {

// libpfm4's words for the events of the bundled tables, which have none of their own.
class PfmSummaries {
 public:
  explicit PfmSummaries(events::EventCatalog& catalog);

  // Empty if libpfm4 has no event of this name or encoding.
  std::string of(const std::string& name) const;

 private:
  using Encoding = std::array<std::uint64_t, 3>;

  events::EventCatalog& catalog_;
  std::map<std::string, std::string> by_name_;
  std::map<Encoding, std::string> by_encoding_;
};

}  // namespace perfhost::listing
