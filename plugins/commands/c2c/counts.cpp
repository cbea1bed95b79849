#include "counts.hpp"

#include <linux/perf_event.h>

#include <bit>

namespace perfhost::c2c {
namespace {

// A level is given by older bits, by a number, or by both.
class DataSource {
 public:
  explicit DataSource(std::uint64_t bits) : bits_(bits) {}

  bool has(std::uint64_t bits) const { return (bits_ & bits) != 0; }
  bool has_level(std::uint64_t levels) const { return has(levels << PERF_MEM_LVL_SHIFT); }
  bool has_number(std::uint64_t number) const {
    return (bits_ >> PERF_MEM_LVLNUM_SHIFT & 15) == number;
  }
  bool is_at(std::uint64_t levels, std::uint64_t number) const {
    return has_level(levels) || has_number(number);
  }
  bool is_uncached() const {
    constexpr std::uint64_t number_since_linux_6_6 = 8;
    return is_at(PERF_MEM_LVL_UNC, number_since_linux_6_6);
  }
  bool is_miss() const { return has_level(PERF_MEM_LVL_MISS) && !has_level(PERF_MEM_LVL_HIT); }
  bool is_memory() const {
    return is_at(PERF_MEM_LVL_LOC_RAM | PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2,
                 PERF_MEM_LVLNUM_RAM) ||
           has_number(PERF_MEM_LVLNUM_PMEM) || has_number(PERF_MEM_LVLNUM_CXL);
  }

  // On another node. POWER and AMD also call another core of the same node remote.
  bool is_remote() const {
    if ((bits_ >> PERF_MEM_HOPS_SHIFT & 7) == PERF_MEM_HOPS_0) return false;
    if (has(PERF_MEM_S(REMOTE, REMOTE))) return true;
    // AMD gives the caches of its own node as "L3 or remote cache".
    return has_level(PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2 | PERF_MEM_LVL_REM_CCE1 |
                     PERF_MEM_LVL_REM_CCE2) &&
           !(has_level(PERF_MEM_LVL_L3) && has_level(PERF_MEM_LVL_HIT));
  }

 private:
  std::uint64_t bits_;
};

Outcome place_of_load(const DataSource& source) {
  using enum Counter;
  const bool is_remote = source.is_remote();
  if (source.has(PERF_MEM_S(SNOOP, HITM))) return bit(is_remote ? remote_hitm : local_hitm);
  if (source.is_miss()) return 0;
  if (source.is_memory()) {
    return bit(is_remote ? remote_dram : local_dram) |
           bit(source.has(PERF_MEM_S(SNOOP, HIT)) ? dram_shared : dram_exclusive);
  }
  if (source.is_uncached()) return bit(loads_uncached);
  if (source.is_at(PERF_MEM_LVL_IO, PERF_MEM_LVLNUM_IO)) return bit(loads_io);
  if (is_remote) return bit(remote_hits);
  if (source.is_at(PERF_MEM_LVL_LFB, PERF_MEM_LVLNUM_LFB)) return bit(fill_buffer_hits);
  if (source.is_at(PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1)) return bit(l1_hits);
  if (source.is_at(PERF_MEM_LVL_L2, PERF_MEM_LVLNUM_L2)) return bit(l2_hits);
  const bool is_last_level = source.is_at(PERF_MEM_LVL_L3, PERF_MEM_LVLNUM_L3) ||
                             source.has_number(PERF_MEM_LVLNUM_L4) ||
                             source.has_number(PERF_MEM_LVLNUM_ANY_CACHE);
  return is_last_level ? bit(llc_hits) : 0;
}

Outcome outcome_of_load(const DataSource& source) {
  using enum Counter;
  Outcome outcome = place_of_load(source);
  if (source.has_level(PERF_MEM_LVL_MISS)) outcome |= bit(load_misses);
  if (source.has(PERF_MEM_S(SNOOPX, PEER)))
    outcome |= bit(source.is_remote() ? remote_peer : local_peer);
  return outcome;
}

Outcome outcome_of_store(const DataSource& source) {
  using enum Counter;
  if (source.is_uncached()) return bit(stores_uncached);
  if (source.has_level(PERF_MEM_LVL_NA)) return bit(stores_without_level);
  if (!source.is_at(PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1)) return 0;
  return source.is_miss() ? bit(store_l1_misses)
         : source.has_level(PERF_MEM_LVL_HIT) || !source.has_level(PERF_MEM_LVL_L1)
             ? bit(store_l1_hits)
             : 0;
}

}  // namespace

Outcome outcome_of(std::uint64_t data_source, bool has_address) {
  using enum Counter;
  const DataSource source(data_source);
  Outcome outcome = bit(records);
  if (source.has(PERF_MEM_S(LOCK, LOCKED))) outcome |= bit(locked);
  if (source.has(PERF_MEM_S(BLK, DATA))) outcome |= bit(blocked_by_data);
  if (source.has(PERF_MEM_S(BLK, ADDR))) outcome |= bit(blocked_by_address);
  if (source.has(PERF_MEM_S(OP, LOAD)))
    return outcome | bit(loads) |
           (has_address ? outcome_of_load(source) : bit(loads_without_address));
  if (source.has(PERF_MEM_S(OP, STORE)))
    return outcome | bit(stores) |
           (has_address ? outcome_of_store(source) : bit(stores_without_address));
  return outcome | bit(unparsed);
}

void Counts::add(Outcome outcome) {
  for (; outcome != 0; outcome &= outcome - 1)
    ++values_[static_cast<std::size_t>(std::countr_zero(outcome))];
}

void Counts::add(const Counts& other) {
  for (std::size_t index = 0; index < values_.size(); ++index)
    values_[index] += other.values_[index];
}

std::uint64_t Counts::sum(Outcome counters) const {
  std::uint64_t total = 0;
  for (; counters != 0; counters &= counters - 1)
    total += values_[static_cast<std::size_t>(std::countr_zero(counters))];
  return total;
}

}  // namespace perfhost::c2c
