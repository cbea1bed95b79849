#pragma once

#include <perfhost/filter.hpp>

#include "engine/symbols/origin.hpp"

namespace perfhost::profile {

// Which flaws of a profile to point out at the end, on a terminal.
enum class Advice : std::uint8_t { none, on_names_and_stacks, on_absent_stacks_too };

struct ReadSettings {
  bool stacks = true;
  bool inlines = true;
  bool demangles = true;
  std::uint32_t most_frames = UINT32_MAX;  // The innermost are kept.
  bool ordered_samples = true;             // Sums do not need it.
  bool merges_cores = false;  // The copies of an event for each type of core are then one event.
  bool details = false;
  bool other_records = false;  // A batch may then have no samples.
  // A batch ends before any record that follows a sample, so that the resolver's mappings are still
  // those of its samples.
  bool in_step = false;
  bool progress = false;
  Advice advice = Advice::on_names_and_stacks;
  bool downloads = true;       // From debuginfod servers, if any are named.
  bool hardware_trace = true;  // Whether to decode one that the recording has.
  std::string itrace;          // What to make of it, as for --itrace. Empty for the default.
  bool prefers_calls = false;  // By default its calls are wanted, not a profile of it.
  symbols::SearchPaths paths;

  // Samples outside its times and CPUs are always left out. The others that it rejects are still
  // part of the whole in a report, which so keeps them and asks the filter itself.
  Filter filter;
  bool keeps_rejected = false;
  bool filtered = true;  // If not, nothing at all is left out.
};

}  // namespace perfhost::profile
