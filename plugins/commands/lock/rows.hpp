#pragma once

#include <string>

#include "call_sites.hpp"

namespace perfhost::lock {

enum class RowKind : std::uint8_t {
  lock_or_caller,  // The kernel's locks are many and nameless, so they go by caller.
  lock,
  lock_name,
  thread,
  owner,
  cgroup
};

struct Row {
  std::vector<const Wait*> waits;  // Never empty.
  std::uint64_t total = 0;         // Nanoseconds, as are the next two.
  std::uint64_t longest = 0;
  std::uint64_t shortest = UINT64_MAX;
};

// A number that each row has.
struct Statistic {
  std::string_view option;  // As perf's -k and -F have it.
  const char* name;
  const char* heading;
  std::uint64_t (*of)(const Row&);

  bool is_time() const { return std::string_view(name).ends_with("_ns"); }
};

// Throws UsageError.
std::vector<Statistic> parse_statistics(std::string_view list);

// The largest first, or by wait_min the smallest.
std::vector<Row> make_rows(const Profile& profile, const Contention& contention,
                           std::span<const Wait* const> waits, CallSites& sites, RowKind kind,
                           const Statistic& order);

}  // namespace perfhost::lock
