// A function's instructions with their costs and sources. Nothing here is laid out for a display.
#pragma once

#include <algorithm>

#include "engine/symbols/code/disassembler.hpp"
#include "engine/symbols/code/source_files.hpp"

namespace perfhost::annotation {

struct Cost {
  std::uint64_t samples = 0;
  std::uint64_t period = 0;
};

// One for each event of a group.
using Costs = std::vector<Cost>;

inline void add_costs(Costs& sum, const Costs& more) {
  if (sum.size() < more.size()) sum.resize(more.size());
  for (std::size_t event = 0; event < more.size(); ++event) {
    sum[event].samples += more[event].samples;
    sum[event].period += more[event].period;
  }
}

inline bool has_samples(const Costs& costs) {
  return std::ranges::any_of(costs, [](Cost cost) { return cost.samples != 0; });
}

struct PercentType {
  bool is_global = false;  // Of all the event's samples, and not of the function's.
  bool counts_samples = false;
};

// The events that are shown side by side.
struct EventGroup {
  std::string name;
  std::vector<std::string> event_names;
  Costs totals;
  std::uint64_t frequency = 0;  // Or the period, where that is fixed.
};

struct SourcePlace {
  SourceFile* file = nullptr;  // Null if unknown.
  std::uint32_t line = 0;

  auto operator<=>(const SourcePlace&) const = default;
};

// What branch records say of the straight runs of code that an instruction was in.
struct Timing {
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;

  std::optional<double> instructions_per_cycle() const {
    if (cycles == 0) return std::nullopt;
    return static_cast<double>(instructions) / static_cast<double>(cycles);
  }
};

struct AnnotatedInstruction : Instruction {
  Costs costs;
  std::string target_name;  // Of the target or the data, such as "main+0x10". Empty if unknown.
  std::optional<std::size_t> jumps_to;  // The index of a target in the same function.
  std::uint32_t jump_sources = 0;

  SourcePlace place;
  SourcePlace outer_place;       // In the function itself: for inlined code, the outermost call.
  std::string inlined_function;  // The innermost.

  Timing timing;
  std::optional<double> cycles;  // At a taken branch: the mean since the branch before.
};

// It refers to the SourceFiles and the EventGroup that it was made with.
struct AnnotatedFunction {
  const EventGroup* group = nullptr;
  std::string name;
  std::string file_path;
  std::string file_name;
  std::string section;
  std::uint64_t address = 0;
  Costs totals;
  std::vector<AnnotatedInstruction> instructions;
  Timing timing;
  bool has_cycles = false;
  bool has_code = true;  // If not, each of its instructions stands for a source line.

  // The share of its instructions that have an IPC.
  double timed_percent() const {
    const auto timed = std::ranges::count_if(
        instructions, [](const auto& instruction) { return instruction.timing.cycles != 0; });
    return 100.0 * static_cast<double>(timed) / static_cast<double>(instructions.size());
  }

  double percent(const Costs& costs, std::size_t event, PercentType type) const {
    const auto measure = type.counts_samples ? &Cost::samples : &Cost::period;
    const std::uint64_t whole = (type.is_global ? group->totals : totals)[event].*measure;
    if (whole == 0 || event >= costs.size()) return 0;
    return 100.0 * static_cast<double>(costs[event].*measure) / static_cast<double>(whole);
  }
};

}  // namespace perfhost::annotation
