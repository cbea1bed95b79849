#include "holders.hpp"

#include <algorithm>
#include <map>

namespace perfhost::lock {
namespace {

// The waits that reach their first unlock here, and those that have passed their last.
struct QueueChange {
  std::uint64_t joined = 0;
  std::uint64_t first_parts = 0;  // Nanoseconds.
  std::uint64_t left = 0;
};

using QueueChanges = std::map<std::size_t, QueueChange>;  // By the index of the unlock.

void charge(const std::vector<Call>& unlocks, const QueueChanges& changes,
            std::vector<Hold>& holds) {
  std::uint64_t queued = 0;
  std::size_t at = 0;
  const auto whole_parts = [&] {
    return queued == 0 ? 0 : queued * (unlocks[at].time - unlocks[at - 1].time);
  };
  for (const auto& [index, change] : changes) {
    for (; queued != 0 && at < index; ++at) holds.push_back({&unlocks[at], whole_parts()});
    at = index;
    queued -= change.left;
    if (queued + change.joined != 0)
      holds.push_back({&unlocks[at], whole_parts() + change.first_parts});
    queued += change.joined;
    ++at;
  }
}

}  // namespace

std::vector<Hold> find_holders(const Contention& contention, std::span<const Wait* const> waits) {
  std::map<const Lock*, QueueChanges> queues;
  for (const auto* wait : waits) {
    const auto found = contention.unlocks.find(wait->lock);
    if (found == contention.unlocks.end()) continue;
    const auto& unlocks = found->second;
    const auto first_after = [&](std::uint64_t time) {
      return static_cast<std::size_t>(std::ranges::upper_bound(unlocks, time, {}, &Call::time) -
                                      unlocks.begin());
    };
    const std::size_t first = first_after(wait->begin);
    const std::size_t end = first_after(wait->end);
    if (first >= end) continue;
    auto& changes = queues[wait->lock];
    ++changes[first].joined;
    changes[first].first_parts += unlocks[first].time - wait->begin;
    ++changes[end].left;
  }
  std::vector<Hold> holds;
  for (const auto& [lock, changes] : queues) charge(contention.unlocks.at(lock), changes, holds);
  return holds;
}

std::optional<Thread> owner_of(const Profile& profile, const Contention& contention,
                               const Wait& wait) {
  const auto found = contention.unlocks.find(wait.lock);
  if (found == contention.unlocks.end()) return std::nullopt;
  const auto unlock = std::ranges::upper_bound(found->second, wait.begin, {}, &Call::time);
  if (unlock == found->second.end() || unlock->time > wait.end) return std::nullopt;
  return profile.thread(unlock->thread);
}

}  // namespace perfhost::lock
