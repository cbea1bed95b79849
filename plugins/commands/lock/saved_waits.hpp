// The recording whose samples are the waits. docs/reference/lock.md specifies it.
#pragma once

#include <perfhost/analysis.hpp>

#include "call_sites.hpp"

namespace perfhost::lock {

void save_waits(Recording& source, const Contention& contention, std::span<const Wait* const> waits,
                CallSites& sites, const std::string& path);

// Reads them back.
class SavedWaits {
 public:
  SavedWaits(const Profile& profile, Contention& found);

  bool is_recorded() const { return wait_event_.has_value(); }
  void take(const Sample& sample);

 private:
  const Profile& profile_;
  Contention& found_;
  std::optional<std::uint32_t> wait_event_;
  std::optional<std::uint32_t> holder_event_;
};

}  // namespace perfhost::lock
