#include "engine/query/branch_history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

namespace perfhost::query {

bool BranchHistory::is_recorded_by(const events::Event& event) {
  return event.has(PERF_SAMPLE_BRANCH_STACK) &&
         (event.attributes.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) == 0;
}

void BranchHistory::count(const perfhost_branch& branch) {
  const auto& place = source_.catalog().locations[LocationId(branch.from)];
  auto& outcomes = outcomes_[{place.file, place.address}];
  if ((branch.flags & PERFHOST_BRANCH_PREDICTED) != 0) ++outcomes.predicted;
  if ((branch.flags & PERFHOST_BRANCH_MISPREDICTED) != 0) ++outcomes.mispredicted;
  if (cycles_of(branch) != 0) ++outcomes.timed;
  outcomes.cycles += cycles_of(branch);
}

void BranchHistory::apply(model::Batch& batch) {
  if (batch.details.empty()) return;
  auto& stacks = source_.catalog().stacks;
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    if (!is_recorded_by(source_.events()[batch.event[row]])) continue;
    frames_.assign(1, batch.location[row]);
    for (const auto& branch : batch.details.branches_of(row)) {
      if (branch.from_ip == 0 && branch.to_ip == 0) continue;  // A slot that was not filled yet.
      count(branch);
      frames_.insert(frames_.end(), {LocationId(branch.to), LocationId(branch.from)});
    }
    auto& stack = batch.stack[row];
    // The top of a stack is the sample's own place.
    if (stack != no_stack) stack = stacks[stack].caller;
    for (; stack != no_stack; stack = stacks[stack].caller) frames_.push_back(stacks[stack].label);
    frames_.resize(std::min<std::size_t>(frames_.size(), source_.settings().most_frames));
    for (const LocationId frame : std::views::reverse(frames_)) stack = stacks.callee(stack, frame);
  }
}

std::string BranchHistory::note_on(LocationId location) const {
  const auto& place = source_.catalog().locations[location];
  const auto found = outcomes_.find({place.file, place.address});
  if (found == outcomes_.end() || place.is_return || place.inline_level > 1) return {};
  const auto [predicted, mispredicted, timed, cycles] = found->second;
  std::vector<std::string> parts;
  if (mispredicted != 0) {
    parts.push_back(fmt::format(
        "predicted:{:.1f}%",
        100.0 * static_cast<double>(predicted) / static_cast<double>(predicted + mispredicted)));
  }
  if (timed != 0) parts.push_back(fmt::format("cycles:{}", (cycles + timed / 2) / timed));
  return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
}

}  // namespace perfhost::query
