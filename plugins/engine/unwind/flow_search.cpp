#include "engine/unwind/flow_search.hpp"

#include <algorithm>
#include <utility>

namespace perfhost::unwind {

namespace {

bool is_restoring(const Instruction& instruction, const Architecture& architecture) {
  return std::ranges::any_of(instruction.effects(), [&](const Effect& effect) {
    return effect.kind == Effect::Kind::load &&
           std::ranges::count(architecture.callee_saved, effect.target) != 0;
  });
}

}  // namespace

FlowSearch::FlowSearch(const MachineCode& code, std::uint64_t start, std::size_t most_instructions)
    : code_(code),
      most_instructions_(most_instructions),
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
  const Visit here{path_.state.stack_pointer(), {path_.last_call, path_.since_call}};
  const auto [earlier, is_new] = visits_.try_emplace(path_.address, here);
  if (!is_new) {
    if (here.stack_pointer.above(earlier->second.stack_pointer).value_or(0) != 0)
      conflicts_.push_back({path_.address, earlier->second.side, here.side});
    return false;
  }
  instruction_ = code_.at(path_.address);
  has_ended_ = false;
  popped_by_callee_ = 0;
  return true;
}

SymbolicValue FlowSearch::destination() const {
  if (!instruction_.target_register)
    return {.offset = static_cast<std::int64_t>(instruction_.target)};
  auto after = path_.state;
  after.apply(instruction_, path_.address);
  return after[*instruction_.target_register];
}

bool FlowSearch::leaves() const {
  if (instruction_.flow == Flow::ret || instruction_.flow == Flow::stub_jump) return true;
  return instruction_.flow == Flow::jump && instruction_.target_register && cases().empty();
}

std::vector<std::uint64_t> FlowSearch::cases() const {
  const auto value = destination();
  const std::uint64_t mask = code_.architecture.word_size == 8 ? UINT64_MAX : UINT32_MAX;
  const auto base = static_cast<std::uint64_t>(value.offset);
  if (value.kind == SymbolicValue::Kind::number) return {base & mask};
  if (value.kind != SymbolicValue::Kind::entry || value.inner == 0) return {};
  constexpr std::uint64_t most_cases = 1024;
  const auto size = static_cast<unsigned>(std::abs(value.entry_size));
  const std::uint64_t sign = value.entry_size < 0 ? std::uint64_t{1} << (8 * size - 1) : 0;
  // Only the check before the jump tells where a table ends.
  const std::uint64_t count =
      path_.last_index.value_or(0) < most_cases ? path_.last_index.value_or(0) + 1 : 1;
  std::vector<std::uint64_t> targets;
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto entry =
        code_.image.number_at(static_cast<std::uint32_t>(value.inner) + index * size, size);
    const std::uint64_t target =
        (base + (((entry.value_or(0) ^ sign) - sign) << value.shift)) & mask;
    if (!entry || code_.image.code_at(target).empty()) break;
    targets.push_back(target);
  }
  std::ranges::sort(targets);
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  return targets;
}

void FlowSearch::go_on_at(std::uint64_t address) {
  if (waiting_.size() >= most_instructions_) return;
  auto& other = waiting_.emplace_front(path_);
  other.address = address;
}

void FlowSearch::branch() {
  const auto limit = std::exchange(path_.compared_with_stack, std::nullopt);
  const auto condition = limit ? instruction_.condition : Condition::other;
  if (condition == Condition::not_equal && instruction_.target < path_.address) {
    probe_loops_.push_back({instruction_.target, path_.address, limit.value_or(0)});
    path_.state.set(code_.architecture.stack_pointer, path_.state[limit.value_or(0)]);
  } else {
    go_on_at(instruction_.target);
  }
  // The bound of a switch is checked by an ordered comparison.
  if (instruction_.condition != Condition::other) path_.last_index.reset();
}

void FlowSearch::pass_call() {
  auto& state = path_.state;
  if (instruction_.flow == Flow::call) {
    const auto distance =
        state.stack_pointer().above(path_.stack_at_call.value_or(state.stack_pointer()));
    path_.is_misaligned |= distance.value_or(0) % 16 != 0;
    path_.stack_at_call = state.stack_pointer();
    state.forget_caller_saved(path_.address);
    state.set(code_.architecture.stack_pointer, state.stack_pointer().plus(popped_by_callee_));
  }
  ++path_.calls;
  path_.last_call = path_.address;
  path_.since_call = 0;
  path_.last_index.reset();
  path_.address += instruction_.length;
  auto& queue = code_.at(path_.address).flow == Flow::padding ? past_padding_ : waiting_;
  queue.push_back(path_);
}

// Returns whether the path goes straight on.
bool FlowSearch::step() {
  const auto flow = instruction_.flow;
  if (flow == Flow::trap || flow == Flow::ret || flow == Flow::stub_jump) return false;
  ++path_.since_call;
  if (flow == Flow::jump) {
    const auto targets = cases();
    path_.last_index.reset();
    for (const std::uint64_t target : targets) go_on_at(target);
    return false;
  }
  const auto old_top = path_.state.stack_pointer();
  path_.state.apply(instruction_, path_.address);
  if (flow != Flow::next) path_.has_just_popped = false;
  if (path_.state.stack_pointer() != old_top)
    path_.has_just_popped = is_restoring(instruction_, code_.architecture);
  if (flow == Flow::call || flow == Flow::system_call) {
    pass_call();
    return false;
  }
  if (instruction_.compared_number) path_.last_index = instruction_.compared_number;
  if (instruction_.compared_with_stack)
    path_.compared_with_stack = instruction_.compared_with_stack;
  if (flow == Flow::branch) branch();
  path_.address += instruction_.length;
  path_.is_new_run = flow == Flow::branch && !probe_loops_.empty();
  return true;
}

FunctionExit::FunctionExit(const Architecture& architecture, const SymbolicState& state,
                           const Instruction& instruction)
    : frame_address(state.stack_pointer().plus(
          instruction.flow == Flow::stub_jump ? instruction.popped : 0)) {
  if (architecture.link_register == 0) {
    return_address = state.load(frame_address);
    frame_address = frame_address.plus(architecture.word_size);
  } else {
    const bool names_it = instruction.flow == Flow::ret && instruction.target_register;
    return_address = state[names_it ? *instruction.target_register : architecture.link_register];
  }
}

}  // namespace perfhost::unwind
