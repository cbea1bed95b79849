#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfhost::hardware_trace {

// What --itrace asks to be made of a hardware trace.
struct ItraceOptions {
  enum class Unit : std::uint8_t { instructions, ticks, nanoseconds };

  static constexpr const char* help =
      "What to make of a hardware trace: i[PERIOD[i|t|ms|us|ns]] instructions,\n"
      "b branches, c calls, r returns, x transactions, w PTWRITE, p power,\n"
      "e errors, g[N] with stacks, l[N] with last branches, sN after skipping N.\n"
      "Of Arm SPE: i[Ni] operations, M loads and stores, f first-level cache,\n"
      "m last-level cache, t TLB, a remote accesses, b mispredicted branches";

  bool instructions = false;
  std::uint64_t period = 100'000;
  Unit unit = Unit::nanoseconds;
  bool has_period = false;  // The user gave one.
  bool branches = false;
  std::uint32_t branch_filter = 0;  // Any of these PERFHOST_FLOW_* bits. 0 for every branch.
  bool transactions = false;
  bool errors = false;
  std::string own_events;  // The letters of a decoder's own kinds of sample.
  std::uint32_t stack_size = 0;
  std::uint32_t branch_stack_size = 0;
  std::uint64_t skipped = 0;

  // Such as "i100usg". Throws with the cause.
  static ItraceOptions parse(std::string_view text);
  // For a decoder with these abilities, if the user has not said.
  static ItraceOptions usual(std::uint32_t abilities, bool prefers_calls);
};

}  // namespace perfhost::hardware_trace
