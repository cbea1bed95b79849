#include "engine/sources/records/call_stitcher.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

namespace perfhost::sources {

bool CallStitcher::can_stitch(const events::Event& event) {
  constexpr std::uint64_t needed = PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_HW_INDEX;
  return event.has(PERF_SAMPLE_BRANCH_STACK) &&
         (event.attributes.branch_sample_type & needed) == needed;
}

// It is the word before the branches.
std::uint64_t CallStitcher::top_slot_of(const model::Batch& batch, std::uint32_t row) const {
  const auto tail =
      events_.layout(batch.event[row]).tail({batch.details.record[row], metadata_.order});
  return kernel::load<std::uint64_t>(tail.branches.bytes().data() - 8, metadata_.order);
}

void CallStitcher::stitch(Calls& calls, const Calls& previous) const {
  constexpr std::size_t most_calls = 1024;  // A recursion could seem to deepen for ever.
  const std::uint64_t oldest_slot = calls.top_slot - (calls.own_count - 1);
  const std::size_t same = (previous.top_slot - oldest_slot) % slots_;
  if (same >= previous.own_count || previous.all.size() > most_calls) return;
  const auto oldest = calls.all.back();
  const auto& earlier = previous.all[same];
  if (oldest.from != earlier.from || oldest.to != earlier.to || oldest.flags != earlier.flags)
    return;
  std::ranges::copy(std::span(previous.all).subspan(same + 1), std::back_inserter(calls.all));
}

StackId CallStitcher::with_callers(StackId stack, std::span<const perfhost_branch> callers) {
  auto& stacks = catalog_.stacks;
  std::vector<LocationId> frames;
  for (; stack != no_stack; stack = stacks[stack].caller) frames.push_back(stacks[stack].label);
  for (const auto& call : callers) frames.emplace_back(call.from);
  frames.resize(std::min<std::size_t>(frames.size(), most_frames_));
  for (const LocationId frame : std::views::reverse(frames)) stack = stacks.callee(stack, frame);
  return stack;
}

void CallStitcher::operator()(model::Batch& batch) {
  constexpr std::uint64_t most_slots = 256;  // The kernel gives -1 if it does not know the slot.
  if (batch.details.empty()) return;
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    const auto own = batch.details.branches_of(row);
    if (own.empty() || batch.details.record[row] == nullptr ||
        !can_stitch(metadata_.events[batch.event[row]]))
      continue;
    Calls calls{top_slot_of(batch, row), own.size(), {own.begin(), own.end()}};
    if (calls.top_slot >= most_slots) continue;
    slots_ = std::bit_ceil(std::max<std::uint64_t>({slots_, calls.top_slot + 1, own.size()}));
    auto& previous = previous_[batch.thread[row]];
    stitch(calls, previous);
    if (calls.all.size() > own.size())
      batch.stack[row] = with_callers(batch.stack[row], std::span(calls.all).subspan(own.size()));
    previous = std::move(calls);
  }
}

}  // namespace perfhost::sources
