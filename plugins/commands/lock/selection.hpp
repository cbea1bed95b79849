#pragma once

#include <perfhost/options.hpp>

#include "call_sites.hpp"
#include "support/units.hpp"

namespace perfhost::lock {

// Whose locks are wanted.
struct Sides {
  bool only_user = false;
  bool only_kernel = false;

  void declare(Options& options);
  void check() const;
};

// Which waits are wanted. An empty list takes all, but that of types then takes only locks.
struct Selection {
  Sides sides;
  std::vector<LockType> types;
  std::vector<std::string> locks;
  std::vector<std::string> functions;
  std::vector<std::string> cgroups;
  std::vector<Range> cpus;
  std::optional<std::int32_t> recorder;  // A process whose own waits are left out.

  void declare(Options& options);
  std::vector<const Wait*> apply(const Profile& profile, const Contention& contention,
                                 CallSites& sites) const;
};

}  // namespace perfhost::lock
