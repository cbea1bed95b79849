// The parts of a union perf_mem_data_src, in the words that perf has for them.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::data_source {
namespace detail {

using Words = std::vector<std::string_view>;

// The names of the bits that are set, from the lowest. Some bits have none.
inline Words names_of(std::uint64_t bits, std::initializer_list<std::string_view> names) {
  Words found;
  for (const auto name : names) {
    if ((bits & 1) != 0 && !name.empty()) found.push_back(name);
    bits >>= 1;
  }
  return found;
}

inline std::string first_or_no(const Words& words) {
  return std::string(words.empty() ? "No" : words.front());
}

inline std::string any_of(const Words& words) {
  return words.empty() ? "N/A" : fmt::to_string(fmt::join(words, " or "));
}

// The cache and the TLB use the same bits for this.
inline std::string outcome(std::uint64_t bits) {
  return fmt::to_string(fmt::join(names_of(bits, {"", " hit", " miss"}), ""));
}

}  // namespace detail

inline std::string operation(std::uint64_t source) {
  return detail::first_or_no(detail::names_of(source, {"N/A", "LOAD", "STORE", "PFETCH", "EXEC"}));
}

inline std::string level(std::uint64_t source) {
  constexpr std::array<std::string_view, 16> numbered = {"",
                                                         "L1",
                                                         "L2",
                                                         "L3",
                                                         "L4",
                                                         "L2 MHB",
                                                         "Memory-side Cache",
                                                         "Unknown level 7",
                                                         "Uncached",
                                                         "CXL",
                                                         "I/O",
                                                         "Any cache",
                                                         "LFB/MAB",
                                                         "RAM",
                                                         "PMEM",
                                                         "N/A"};
  constexpr std::array<std::string_view, 8> distances = {
      "", "core, same node ", "node, same socket ", "socket, same board ", "board "};
  const std::uint64_t bits = source >> PERF_MEM_LVL_SHIFT;
  const auto distance = distances[source >> PERF_MEM_HOPS_SHIFT & 7];
  // A distance comes with a level's number, and the older bits then say nothing more.
  auto levels = detail::names_of(
      distance.empty() ? bits : 0,
      {"N/A", "", "", "L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
       "Remote RAM (2 hops)", "Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached"});
  if (const auto name = numbered[source >> PERF_MEM_LVLNUM_SHIFT & 15];
      !name.empty() && (name != "Uncached" || std::ranges::count(levels, name) == 0)) {
    levels.push_back(name);
  }
  const bool is_remote = (source >> PERF_MEM_REMOTE_SHIFT & 1) != 0;
  const auto place =
      fmt::format("{}{}{}", is_remote ? "Remote " : "", distance, fmt::join(levels, " or "));
  return (place.empty() ? "N/A" : place) + detail::outcome(bits);
}

inline std::string snoop(std::uint64_t source) {
  const std::uint64_t bits = (source >> PERF_MEM_SNOOP_SHIFT & 31) | source >> PERF_MEM_SNOOPX_SHIFT
                                                                                   << 5;
  return detail::any_of(
      detail::names_of(bits, {"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"}));
}

inline std::string tlb(std::uint64_t source) {
  const std::uint64_t bits = source >> PERF_MEM_TLB_SHIFT;
  return detail::any_of(detail::names_of(bits, {"N/A", "", "", "L1", "L2", "Walker", "Fault"})) +
         detail::outcome(bits);
}

inline std::string lock(std::uint64_t source) {
  return detail::first_or_no(detail::names_of(source >> PERF_MEM_LOCK_SHIFT, {"N/A", "Yes"}));
}

inline std::string block(std::uint64_t source) {
  const std::uint64_t bits = source >> PERF_MEM_BLK_SHIFT;
  const auto causes = detail::names_of(bits, {"", "Data", "Addr"});
  if (causes.empty() || (bits & PERF_MEM_BLK_NA) != 0) return "N/A";
  return fmt::to_string(fmt::join(causes, " "));
}

}  // namespace perfhost::data_source
