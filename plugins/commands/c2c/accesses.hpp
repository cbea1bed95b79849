#pragma once

#include <perfhost/analysis.hpp>
#include <set>

#include "counts.hpp"

namespace perfhost::c2c {

// A sampled load or store.
struct Access {
  static constexpr std::int32_t kernel = -1;

  std::uint64_t address;
  std::uint64_t physical_address;
  std::uint64_t ip;
  std::int32_t owner;  // The process whose address it is, or `kernel`.
  std::uint32_t data_location;
  std::uint32_t location;
  std::uint32_t stack;
  std::uint32_t thread;
  std::int32_t cpu;
  std::uint32_t cycles;
  Outcome outcome;
};

struct Accesses {
  std::vector<Access> all;  // By owner and address. Those without an address are left out.
  Counts totals;
  std::set<std::uint32_t> events;
  bool has_stacks = false;
  bool has_physical_addresses = false;
};

// Throws if the recording has no data sources.
Accesses read_accesses(Recording& recording);

}  // namespace perfhost::c2c
