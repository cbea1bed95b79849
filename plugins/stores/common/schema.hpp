// What the schemas of the bundled stores share. docs/reference/stores.md describes them.
#pragma once

#include <cstdint>
#include <ctime>
#include <perfhost/stored_profile.hpp>
#include <string_view>

namespace perfhost::stores {

constexpr std::uint64_t schema_version = 1;
constexpr std::uint32_t seconds_a_day = 86'400;
constexpr std::uint32_t end_of_time = 4'102'444'800;  // 2100, which every server's dates reach.

// Throws if that is not `schema_version`.
void require_known_version(std::uint64_t version, std::string_view store_name);

// The start of the oldest day to keep, in seconds since 1970.
std::uint32_t oldest_kept(std::uint32_t retention_days, std::time_t now = std::time(nullptr));

// The times of a selection. A window starts at a whole second.
class SelectedTimes {
 public:
  explicit SelectedTimes(const StoreSelection& selection);

  std::uint32_t from() const { return from_; }
  std::uint32_t until() const { return until_; }

  // In nanoseconds, for a window that starts at `second`.
  std::uint64_t slot_start(std::uint32_t second) const;

 private:
  std::uint32_t from_;
  std::uint32_t until_;
  std::uint64_t origin_;
  std::uint64_t slot_width_;
};

}  // namespace perfhost::stores
