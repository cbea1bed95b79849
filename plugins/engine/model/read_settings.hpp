#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <perfhost/filter.hpp>
#include <span>
#include <string>
#include <vector>

#include "engine/symbols/guest/guest_files.hpp"
#include "engine/symbols/origin.hpp"

namespace perfhost::model {

struct Batch;

// Which flaws of a profile to point out at the end.
enum class Advice : std::uint8_t { none, on_names_and_stacks, on_absent_stacks_too };

// One use of a stack filter's option.
struct StackFilterUse {
  std::string name;
  std::string argument;
};

// The events whose samples start and stop the reading of the others, as typed. Either may be empty.
struct SwitchEvents {
  std::string on;
  std::string off;
  bool are_shown = false;

  bool is_used() const { return !on.empty() || !off.empty(); }
};

// How to read a recording. Some may change until its first batch.
struct ReadSettings {
  bool stacks = true;
  bool inlines = true;
  bool demangles = true;
  bool runtime_frames = false;             // Whether the frames that an unwinder folded are shown.
  std::uint32_t most_frames = UINT32_MAX;  // The innermost are kept.
  bool ordered_samples = true;             // Sums do not need it.
  // Whether a row may stand for several samples of one event, thread, location and stack. It has
  // their total period, the latest time, and the other columns of one.
  bool sums = false;
  // Optional: samples are summed only if this gives them the same number. Any thread may call it,
  // before they have locations and stacks. Sums that differ in its high half alone compete for one
  // place, which suits those that follow each other in time.
  using Distinguish =
      std::function<void(const Batch& batch, std::span<std::uint64_t> distinctions)>;
  Distinguish distinguish;
  bool merges_cores = false;  // The copies of an event for each type of core are then one event.
  // The time that threads were off their CPUs is then the clock's, and each wait is charged to the
  // program's function that waited.
  bool merges_waits = true;
  bool weighs = false;  // Each sample's weight takes the place of its period.

  // What batches have besides the usual columns. With the last two, one may have no samples.
  bool details = false;
  bool other_records = false;
  bool changes = false;

  // A batch ends before any record that follows a sample, so that the history's present is still
  // that of its samples.
  bool in_step = false;

  bool progress = false;
  bool is_watched = false;  // A person reads the output as it comes.
  Advice advice = Advice::on_names_and_stacks;
  bool downloads = true;       // Whether symbol sources are asked for missing files.
  bool hardware_trace = true;  // Whether to decode one that the recording has.
  std::string itrace;          // What to make of it, as for --itrace. Empty for the default.
  bool prefers_calls = false;  // By default its calls are wanted, not a profile of it.
  bool counts_cycles = false;  // Its samples that know their IPC then have a CycleCount as payload.
  symbols::SearchPaths paths;
  symbols::Side side = symbols::Side::unsaid;

  // Samples outside its times and CPUs are always left out. The others that it or a stack filter
  // rejects are still part of the whole in a report, which so keeps them.
  Filter filter;
  std::vector<StackFilterUse> stack_filters;
  bool keeps_rejected = false;
  bool filtered = true;  // If not, `filter` leaves out nothing at all.
  SwitchEvents switches;
  std::optional<std::int32_t> socket;  // Narrows the filter's CPUs to its own.

  // Each gives samples frames that their own stacks lack.
  bool stitches_calls = false;  // Those that the CPU's record of calls had no room for.
  bool borrows_stacks = false;  // Those of another event.
  bool adds_branches = false;   // The branches that led to the sample.
};

}  // namespace perfhost::model
