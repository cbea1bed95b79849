#include "engine/unwind/flow_search.hpp"

#include <algorithm>
#include <utility>

#include "engine/unwind/jump_table.hpp"

namespace perfhost::unwind {
namespace {

bool is_restoring(const Instruction& instruction, const Architecture& architecture) {
  return std::ranges::any_of(instruction.effects(), [&](const Effect& effect) {
    return effect.kind == Effect::Kind::load &&
           std::ranges::count(architecture.callee_saved, effect.target) != 0;
  });
}

}  // namespace

FlowSearch::FlowSearch(const MachineCode& code, std::uint64_t start, std::size_t most_instructions,
                       References* references, std::span<const std::uint64_t> shunned)
    : code_(code),
      most_instructions_(most_instructions),
      references_(references),
      shunned_(shunned),
      path_{start, SymbolicState(code.architecture)},
      waiting_{path_} {}

bool FlowSearch::next() {
  if (is_cut_short()) return false;
  if (!has_ended_ && step() && enter()) return true;
  while (!waiting_.empty() || !past_padding_.empty()) {
    auto& queue = waiting_.empty() ? past_padding_ : waiting_;
    path_ = std::move(queue.front());
    queue.pop_front();
    path_.is_new_run = true;
    if (enter()) return true;
  }
  has_ended_ = true;
  return false;
}

bool FlowSearch::enter() {
  const Visit here{path_.state.stack_pointer(), path_.doubtful_edge, path_.since_edge};
  const auto [earlier, is_new] = visits_.try_emplace(path_.address, here);
  if (!is_new) {
    note_conflict(earlier->second, here);
    return false;
  }
  instruction_ = code_.at(path_.address);
  has_ended_ = false;
  popped_by_callee_ = 0;
  find_destination();
  return true;
}

void FlowSearch::note_conflict(const Visit& first, const Visit& second) {
  if (first.stack_pointer.above(second.stack_pointer).value_or(0) == 0) return;
  const bool is_first = second.doubtful_edge == 0 ||
                        (first.doubtful_edge != 0 && first.since_edge < second.since_edge);
  conflicts_.push_back({path_.address, edges_[(is_first ? first : second).doubtful_edge].target});
}

void FlowSearch::find_destination() {
  destination_ = {.offset = static_cast<std::int64_t>(instruction_.target)};
  cases_.clear();
  if (!instruction_.target_register) return;
  auto after = path_.state;
  after.apply(instruction_, path_.address);
  destination_ = after[*instruction_.target_register];
  if (instruction_.flow != Flow::jump) return;
  // Each handler of an interpreter may jump by the same table.
  has_cases_ = std::ranges::count(tables_followed_, destination_) != 0;
  if (has_cases_) return;
  cases_ = targets_of_jump(code_, destination_, path_.last_index, references_);
  cases_read_ += cases_.size();
  has_cases_ = !cases_.empty();
  if (has_cases_) tables_followed_.push_back(destination_);
}

bool FlowSearch::leaves() const {
  if (instruction_.flow == Flow::ret || instruction_.flow == Flow::stub_jump) return true;
  return instruction_.flow == Flow::jump && instruction_.target_register && !has_cases_;
}

// A function that was run into leaves the stack as it was on that edge.
std::uint64_t FlowSearch::suspect_of_exit() const {
  for (auto number = path_.doubtful_edge; number != 0; number = edges_[number].before) {
    if (edges_[number].stack_pointer == path_.state.stack_pointer()) return edges_[number].target;
  }
  return edges_[path_.doubtful_edge].target;
}

void FlowSearch::go_on_at(std::uint64_t address) {
  waiting_.emplace_front(path_).address = address;
}

FlowPath* FlowSearch::add_doubtful_edge(std::uint64_t target, std::deque<FlowPath>& queue) {
  if (std::ranges::count(shunned_, target) != 0) return nullptr;
  auto& other = queue.emplace_back(path_);
  other.address = target;
  other.doubtful_edge = static_cast<std::uint32_t>(edges_.size());
  other.since_edge = 0;
  other.last_index.reset();
  edges_.push_back({target, path_.state.stack_pointer(), path_.doubtful_edge});
  return &other;
}

void FlowSearch::branch() {
  const auto limit = std::exchange(path_.compared_with_stack, std::nullopt);
  // The bound of a switch is checked by an ordered comparison.
  if (instruction_.condition != Condition::other) path_.last_index.reset();
  if (limit && instruction_.condition == Condition::not_equal &&
      instruction_.target < path_.address) {
    probe_loops_.push_back({instruction_.target, path_.address, *limit});
    path_.state.set(code_.architecture.stack_pointer, path_.state[*limit]);
    path_.is_new_run = true;
  } else {
    go_on_at(instruction_.target);
  }
}

void FlowSearch::pass_call() {
  const std::uint64_t after = path_.address + instruction_.length;
  if (references_ != nullptr && references_->is_entered_from_afar(after)) return;
  if (instruction_.flow == Flow::call) {
    auto& state = path_.state;
    const auto top = state.stack_pointer();
    path_.is_misaligned |=
        top.above(path_.stack_at_call.value_or(top)).value_or(0) % stack_alignment != 0;
    path_.stack_at_call = top;
    state.forget_caller_saved(path_.address);
    state.set(code_.architecture.stack_pointer, top.plus(popped_by_callee_));
  }
  const bool is_padded = code_.at(after).flow == Flow::padding;
  if (auto* other = add_doubtful_edge(after, is_padded ? past_padding_ : waiting_))
    other->has_passed_padding |= is_padded;
}

// Returns whether the path goes straight on.
bool FlowSearch::step() {
  const auto flow = instruction_.flow;
  if (flow == Flow::trap || flow == Flow::ret || flow == Flow::stub_jump) return false;
  const auto old_top = path_.state.stack_pointer();
  path_.state.apply(instruction_, path_.address);
  path_.is_new_run = false;
  ++path_.since_edge;
  if (path_.state.stack_pointer() != old_top) {
    path_.has_just_popped = is_restoring(instruction_, code_.architecture);
  } else if (flow != Flow::next) {
    path_.has_just_popped = false;
  }
  if (instruction_.compared_number) path_.last_index = instruction_.compared_number;
  if (instruction_.compared_with_stack)
    path_.compared_with_stack = instruction_.compared_with_stack;

  if (flow == Flow::call || flow == Flow::system_call) {
    pass_call();
  } else if (flow == Flow::jump) {
    if (!instruction_.target_register) go_on_at(instruction_.target);
    for (const std::uint64_t target : cases_) add_doubtful_edge(target, waiting_);
  } else {
    if (flow == Flow::branch) branch();
    path_.address += instruction_.length;
    return true;
  }
  return false;
}

}  // namespace perfhost::unwind
