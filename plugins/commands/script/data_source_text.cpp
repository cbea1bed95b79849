#include "data_source_text.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <array>
#include <vector>

namespace perfhost::script {
namespace {

using Words = std::vector<std::string_view>;

// The names of the bits that are set, from the lowest. Some bits have none.
Words names_of(std::uint64_t bits, std::initializer_list<std::string_view> names) {
  Words found;
  for (const auto name : names) {
    if ((bits & 1) != 0 && !name.empty()) found.push_back(name);
    bits >>= 1;
  }
  return found;
}

std::string_view first_or_no(const Words& words) { return words.empty() ? "No" : words.front(); }

std::string any_of(const Words& words) {
  return words.empty() ? "N/A" : fmt::to_string(fmt::join(words, " or "));
}

// The cache and the TLB use the same bits for this.
std::string outcome(std::uint64_t bits) {
  return fmt::to_string(fmt::join(names_of(bits, {"", " hit", " miss"}), ""));
}

std::string describe_level(std::uint64_t source) {
  constexpr std::array<std::string_view, 16> numbered = {
      "",   "L1",  "L2",  "L3",        "L4",      "L5",  "L6",   "L7",
      "L8", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM", "PMEM", "N/A"};
  constexpr std::array<std::string_view, 8> distances = {
      "", "core, same node ", "node, same socket ", "socket, same board ", "board "};
  const std::uint64_t bits = source >> PERF_MEM_LVL_SHIFT;
  const auto distance = distances[source >> PERF_MEM_HOPS_SHIFT & 7];
  // A distance comes with a level's number, and the older bits then say nothing more.
  auto levels = names_of(
      distance.empty() ? bits : 0,
      {"N/A", "", "", "L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
       "Remote RAM (2 hops)", "Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached"});
  if (const auto level = numbered[source >> PERF_MEM_LVLNUM_SHIFT & 15]; !level.empty()) {
    levels.push_back(level);
  }
  const bool is_remote = (source >> PERF_MEM_REMOTE_SHIFT & 1) != 0;
  const auto place =
      fmt::format("{}{}{}", is_remote ? "Remote " : "", distance, fmt::join(levels, " or "));
  return (place.empty() ? "N/A" : place) + outcome(bits);
}

}  // namespace

std::string describe_data_source(std::uint64_t source) {
  const std::uint64_t snoop =
      (source >> PERF_MEM_SNOOP_SHIFT & 31) | source >> PERF_MEM_SNOOPX_SHIFT << 5;
  const std::uint64_t tlb = source >> PERF_MEM_TLB_SHIFT;
  const std::uint64_t blocked = source >> PERF_MEM_BLK_SHIFT;
  auto causes = names_of(blocked, {"", "Data", "Addr"});
  if (causes.empty() || (blocked & PERF_MEM_BLK_NA) != 0) causes = {"N/A"};
  return fmt::format(
      "|OP {}|LVL {}|SNP {}|TLB {}{}|LCK {}|BLK  {}",
      first_or_no(names_of(source, {"N/A", "LOAD", "STORE", "PFETCH", "EXEC"})),
      describe_level(source),
      any_of(names_of(snoop, {"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"})),
      any_of(names_of(tlb, {"N/A", "", "", "L1", "L2", "Walker", "Fault"})), outcome(tlb),
      first_or_no(names_of(source >> PERF_MEM_LOCK_SHIFT, {"N/A", "Yes"})), fmt::join(causes, " "));
}

}  // namespace perfhost::script
