#pragma once

#include <optional>
#include <span>

#include "contention.hpp"

namespace perfhost::lock {

// The waiting that one holder of a lock has caused.
struct Hold {
  const Call* unlock;
  std::uint64_t nanoseconds;
};

// Cuts each wait at the unlocks that fall within it, and charges each part to the unlock that ends
// it. So a slow holder answers for the whole queue behind it, though it wakes only the first.
std::vector<Hold> find_holders(const Contention& contention, std::span<const Wait* const> waits);

// The thread that held the lock when the wait began, if it unlocked within the wait.
std::optional<Thread> owner_of(const Profile& profile, const Contention& contention,
                               const Wait& wait);

}  // namespace perfhost::lock
