#include "engine/events/cache_events.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <array>
#include <span>

#include "engine/events/syntax.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::events {
namespace {

// Each table is in the kernel's order. An entry lists spellings, the usual one first.
constexpr auto caches = std::to_array<std::string_view>(
    {"L1-dcache l1-d l1d L1-data", "L1-icache l1-i l1i L1-instruction", "LLC L2",
     "dTLB d-tlb Data-TLB", "iTLB i-tlb Instruction-TLB", "branch branches bpu btb bpc", "node"});
constexpr auto operations =
    std::to_array<std::string_view>({"load loads read", "store stores write",
                                     "prefetch prefetches speculative-read speculative-load"});
constexpr auto results =
    std::to_array<std::string_view>({"refs Reference ops access", "misses miss"});

bool has_operation(std::uint64_t cache, std::uint64_t operation) {
  if (cache == PERF_COUNT_HW_CACHE_L1I) return operation != PERF_COUNT_HW_CACHE_OP_WRITE;
  if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU) {
    return operation == PERF_COUNT_HW_CACHE_OP_READ;
  }
  return true;
}

// Takes a spelling and the dash after it off the front.
std::optional<std::uint64_t> take(std::string& rest, std::span<const std::string_view> table) {
  for (std::uint64_t index = 0; index < table.size(); ++index) {
    for (TextScanner spellings(table[index]); !spellings.done();) {
      const auto spelling = lower_case(spellings.word()) + '-';
      if (!rest.starts_with(spelling)) continue;
      rest.erase(0, spelling.size());
      return index;
    }
  }
  return std::nullopt;
}

std::uint64_t config_of(std::uint64_t cache, std::uint64_t operation, std::uint64_t result) {
  return cache | operation << 8 | result << 16;
}

}  // namespace

std::optional<std::uint64_t> find_cache_event(std::string_view name) {
  auto rest = lower_case(name) + '-';
  const auto cache = take(rest, caches);
  auto operation = take(rest, operations);
  const auto result = take(rest, results);
  if (!operation) operation = take(rest, operations);
  if (!cache || !rest.empty()) return std::nullopt;
  if (operation && !has_operation(*cache, *operation)) {
    throw Mistake(name, fmt::format("{} has no {} events", TextScanner(caches[*cache]).word(),
                                    TextScanner(operations[*operation]).word()));
  }
  return config_of(*cache, operation.value_or(PERF_COUNT_HW_CACHE_OP_READ),
                   result.value_or(PERF_COUNT_HW_CACHE_RESULT_ACCESS));
}

std::string cache_event_name(std::uint64_t config) {
  const std::uint64_t cache = config & 0xff;
  const std::uint64_t operation = config >> 8 & 0xff;
  const std::uint64_t result = config >> 16;
  if (cache >= caches.size() || operation >= operations.size() || result >= results.size())
    return {};
  TextScanner spellings(operations[operation]);
  const auto singular = spellings.word();
  const bool misses = result == PERF_COUNT_HW_CACHE_RESULT_MISS;
  return fmt::format("{}-{}{}", TextScanner(caches[cache]).word(),
                     misses ? singular : spellings.word(), misses ? "-misses" : "");
}

std::vector<std::uint64_t> cache_event_configs() {
  std::vector<std::uint64_t> configs;
  for (std::uint64_t cache = 0; cache < caches.size(); ++cache) {
    for (std::uint64_t operation = 0; operation < operations.size(); ++operation) {
      if (!has_operation(cache, operation)) continue;
      configs.push_back(config_of(cache, operation, PERF_COUNT_HW_CACHE_RESULT_ACCESS));
      configs.push_back(config_of(cache, operation, PERF_COUNT_HW_CACHE_RESULT_MISS));
    }
  }
  return configs;
}

}  // namespace perfhost::events
