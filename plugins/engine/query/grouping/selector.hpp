#pragma once

#include "engine/query/grouping/key_set.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::grouping {

// Marks on an event's number, which keep some of its samples apart at no cost to the others.
constexpr std::uint32_t event_mask = 0xffff;
constexpr std::uint32_t rejected_mark = 1 << 16;
constexpr std::uint32_t rejected_code_mark = 1 << 17;  // Its callers may still pass the filter.
constexpr int mode_mark_shift = 18;

// Beside the recording's own filter.
struct Selection {
  bool branches = false;          // Count each branch of a sample, at its target.
  bool needs_parent = false;      // Reject a stack in which the `parent` key finds no function.
  bool hides_unresolved = false;  // Leave samples without a symbol out, even of the whole.
  std::function<bool(LocationId)> accepts_code;  // Optional. As the filter's own.
  std::string symbol_part;  // Reject a function whose name lacks this. A branch has its target's.
};

// Decides what is counted, and marks what the filters reject. It asks about code only after the
// first sums, so that the work follows the distinct locations and they can be named in parallel.
class Selector {
 public:
  Selector(query::Recording& recording, const Selection& selection, bool marks_modes);

  // Reads the rest of the recording.
  StackSums read(KeySet& keys);

  // The two steps of that, for samples that were read earlier. Each is valid until its next call.
  const model::Batch& split_into_branches(const model::Batch& samples);
  std::span<const std::uint32_t> marked_events(const model::Batch& batch);

  bool accepts_code(LocationId location) {
    return filter_.accepts_code(location) && has_wanted_name(location) &&
           (!selection_.accepts_code || selection_.accepts_code(location));
  }

  // Completes the marks of one of those sums. False if it is to be left out.
  bool mark(StackSum& key);

 private:
  bool has_wanted_name(LocationId location);

  query::Recording& recording_;
  query::SampleFilter& filter_;
  Selection selection_;
  bool marks_modes_;
  std::optional<KeySet> parent_key_;
  model::Batch branches_;
  std::vector<LocationId> sampled_locations_;  // Of the rows of `branches_`.
  std::vector<std::uint32_t> events_;
  std::vector<std::optional<bool>> accepted_threads_;
};

}  // namespace perfhost::grouping
