// What a sample's data source says happened, and sums of that.
#pragma once

#include <array>
#include <cstdint>

namespace perfhost::c2c {

enum class Counter : std::uint8_t {
  records,
  locked,
  blocked_by_data,
  blocked_by_address,
  unparsed,  // Neither a load nor a store.

  loads,
  loads_without_address,
  // A load has at most one of those from here to `remote_dram`.
  loads_uncached,
  loads_io,
  fill_buffer_hits,
  l1_hits,
  l2_hits,
  llc_hits,
  local_hitm,  // Another core had modified the line.
  remote_hitm,
  remote_hits,
  local_dram,
  remote_dram,
  load_misses,
  dram_exclusive,
  dram_shared,
  local_peer,  // Another core's cache had the line. Arm does not say in what state.
  remote_peer,

  stores,
  stores_without_address,
  stores_uncached,
  store_l1_hits,
  store_l1_misses,
  stores_without_level
};

// A bit for each counter that a sample adds to.
using Outcome = std::uint32_t;

constexpr Outcome bit(Counter counter) { return Outcome{1} << static_cast<unsigned>(counter); }

constexpr Outcome any_hitm = bit(Counter::local_hitm) | bit(Counter::remote_hitm);
constexpr Outcome any_peer = bit(Counter::local_peer) | bit(Counter::remote_peer);

Outcome outcome_of(std::uint64_t data_source, bool has_address);

class Counts {
 public:
  void add(Outcome outcome);
  void add(const Counts& other);

  std::uint64_t operator[](Counter counter) const {
    return values_[static_cast<std::size_t>(counter)];
  }
  std::uint64_t sum(Outcome counters) const;

 private:
  std::array<std::uint64_t, static_cast<std::size_t>(Counter::stores_without_level) + 1> values_{};
};

}  // namespace perfhost::c2c
