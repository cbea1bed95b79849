#include "data_source.hpp"

#include <linux/perf_event.h>

#include <array>

namespace perfhost::spe {
namespace {

struct Core {
  std::uint8_t maker;
  std::uint16_t part;
  Encoding encoding = Encoding::neoverse;
};

constexpr auto cores = std::to_array<Core>({
    {0x41, 0xd0c},                       // Neoverse N1: Graviton 2, Ampere Altra
    {0x41, 0xd40},                       // Neoverse V1: Graviton 3
    {0x41, 0xd49},                       // Neoverse N2
    {0x41, 0xd4f},                       // Neoverse V2: Graviton 4, Grace, Axion
    {0x41, 0xd84},                       // Neoverse V3
    {0x41, 0xd4c},                       // Cortex-X1C
    {0x41, 0xd4e},                       // Cortex-X3
    {0x41, 0xd82},                       // Cortex-X4
    {0x41, 0xd85},                       // Cortex-X925
    {0x41, 0xd81},                       // Cortex-A720
    {0x41, 0xd87},                       // Cortex-A725
    {0x6d, 0xd49},                       // Cobalt 100, which is an N2
    {0xc0, 0xac4, Encoding::ampere},     // AmpereOne X
    {0x48, 0xd06, Encoding::hisilicon},  // HIP12
});

constexpr std::uint64_t level_bits(std::uint64_t bits) { return bits << PERF_MEM_LVL_SHIFT; }
constexpr std::uint64_t level(std::uint64_t bits, std::uint64_t number) {
  return level_bits(bits) | number << PERF_MEM_LVLNUM_SHIFT;
}
constexpr std::uint64_t hit(std::uint64_t bits, std::uint64_t number) {
  return level(bits | PERF_MEM_LVL_HIT, number);
}
constexpr std::uint64_t snoop(std::uint64_t bits) { return bits << PERF_MEM_SNOOP_SHIFT; }

constexpr std::uint64_t in_l1 = hit(PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1);
constexpr std::uint64_t in_l2 = hit(PERF_MEM_LVL_L2, PERF_MEM_LVLNUM_L2);
constexpr std::uint64_t in_l3 = hit(PERF_MEM_LVL_L3, PERF_MEM_LVLNUM_L3);
constexpr std::uint64_t in_ram = hit(PERF_MEM_LVL_LOC_RAM, PERF_MEM_LVLNUM_RAM);
constexpr std::uint64_t unsnooped = snoop(PERF_MEM_SNOOP_NONE);
constexpr std::uint64_t shared = snoop(PERF_MEM_SNOOP_HIT);
constexpr std::uint64_t modified = snoop(PERF_MEM_SNOOP_HITM);
constexpr std::uint64_t from_peer = std::uint64_t{PERF_MEM_SNOOPX_PEER} << PERF_MEM_SNOOPX_SHIFT;
constexpr std::uint64_t remote = std::uint64_t{1} << PERF_MEM_REMOTE_SHIFT;

constexpr std::uint64_t no_level = level(PERF_MEM_LVL_NA, PERF_MEM_LVLNUM_NA);
constexpr std::uint64_t other_socket = no_level | remote | from_peer;  // A cache or the memory.
constexpr std::uint64_t other_sockets_cache =
    level(PERF_MEM_LVL_REM_CCE2, PERF_MEM_LVLNUM_ANY_CACHE) | remote | from_peer;

struct Source {
  std::uint64_t code;
  std::uint64_t meaning;
};

constexpr auto neoverse_sources = std::to_array<Source>({
    {0x0, in_l1 | unsnooped},
    {0x8, in_l2 | unsnooped},
    {0x9, in_l2 | from_peer},
    {0xa, in_l3 | from_peer},  // The core's own cluster.
    {0xb, in_l3 | shared},     // The system's cache.
    {0xc, in_l3 | from_peer},  // Another cluster.
    {0xd, other_socket},
    {0xe, in_ram | unsnooped},
});

constexpr auto ampere_sources = std::to_array<Source>({
    {0x0, in_l2 | from_peer},
    {0x3, in_l3 | shared},
    {0x5, other_socket},
    {0x7, in_ram | unsnooped},
    {0x8, in_l1 | unsnooped},
    {0x9, in_l2 | unsnooped},
});

constexpr std::uint64_t other_cluster = hit(PERF_MEM_LVL_REM_CCE1, PERF_MEM_LVLNUM_L3) | from_peer;

constexpr auto hisilicon_sources = std::to_array<Source>({
    {0, in_l2 | from_peer},
    {1, in_l2 | from_peer | modified},
    {2, in_l3 | shared},
    {3, in_l3 | modified},
    {4, other_cluster},
    {5, other_cluster | modified},
    {6, other_sockets_cache},
    {7, other_sockets_cache | modified},
    {8, in_ram | unsnooped},
    {9, hit(PERF_MEM_LVL_REM_RAM1, PERF_MEM_LVLNUM_RAM) | remote},
    {13, hit(PERF_MEM_LVL_IO, PERF_MEM_LVLNUM_IO) | unsnooped},
    {16, in_l2 | unsnooped},
    {17, in_l2 | modified},
    {18, in_l1 | unsnooped},
});

std::span<const Source> sources_of(Encoding encoding) {
  if (encoding == Encoding::neoverse) return neoverse_sources;
  if (encoding == Encoding::ampere) return ampere_sources;
  if (encoding == Encoding::hisilicon) return hisilicon_sources;
  return {};
}

// Any core says which caches an operation reached, and whether it missed them.
std::uint64_t level_from_events(const Record& record) {
  const auto outcome = [&](Happened miss) -> std::uint64_t {
    return record.has(miss) ? PERF_MEM_LVL_MISS : PERF_MEM_LVL_HIT;
  };
  std::uint64_t bits = 0;
  if (record.has(Happened::llc_access) || record.has(Happened::llc_miss)) {
    bits = PERF_MEM_LVL_L3 | outcome(Happened::llc_miss);
  } else if (record.has(Happened::l1d_access) || record.has(Happened::l1d_miss)) {
    bits = PERF_MEM_LVL_L1 | outcome(Happened::l1d_miss);
  }
  return level_bits(bits) | (record.has(Happened::remote_access) ? remote : 0);
}

std::uint64_t level_of(const Record& record, Encoding encoding) {
  // These cores do not follow a store to the cache.
  if (record.access == Record::Access::store && encoding != Encoding::unknown)
    return no_level | snoop(PERF_MEM_SNOOP_NA);
  for (const auto& [code, meaning] : sources_of(encoding)) {
    if (record.source == code) return meaning;
  }
  return level_from_events(record);
}

std::uint64_t translation_of(const Record& record) {
  const bool missed = record.has(Happened::tlb_miss);
  if (!missed && !record.has(Happened::tlb_access)) return 0;
  const std::uint64_t bits = PERF_MEM_TLB_WK | (missed ? PERF_MEM_TLB_MISS : PERF_MEM_TLB_HIT);
  return bits << PERF_MEM_TLB_SHIFT;
}

}  // namespace

Encoding encoding_of(std::uint64_t midr) {
  for (const auto& [maker, part, encoding] : cores) {
    if ((midr >> 24 & 0xff) == maker && (midr >> 4 & 0xfff) == part) return encoding;
  }
  return Encoding::unknown;
}

std::uint64_t data_source_of(const Record& record, Encoding encoding) {
  if (record.access == Record::Access::none) return 0;
  const std::uint64_t operation =
      record.access == Record::Access::load ? PERF_MEM_OP_LOAD : PERF_MEM_OP_STORE;
  return operation | level_of(record, encoding) | translation_of(record);
}

}  // namespace perfhost::spe
