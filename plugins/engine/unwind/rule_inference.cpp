#include "engine/unwind/rule_inference.hpp"

#include <algorithm>

#include "engine/unwind/state_rules.hpp"

namespace perfhost::unwind {

namespace {

// Each is either untouched, or has been loaded from the frame.
bool restores_callee_saved(const Architecture& architecture, const SymbolicState& state) {
  return std::ranges::all_of(architecture.callee_saved, [&](unsigned number) {
    const auto& value = state[number];
    const bool is_in_frame = value.base == architecture.frame_pointer ||
                             (value.base == architecture.stack_pointer && value.inner >= 0);
    return value == SymbolicValue::initial(number) ||
           (value.kind == SymbolicValue::Kind::loaded && value.offset == 0 && is_in_frame);
  });
}

}  // namespace

std::optional<RuleInference::Onward> RuleInference::judge_exit(const FlowSearch& search) const {
  const auto& path = search.path();
  const auto& architecture = code_.architecture;
  const FunctionExit exit(architecture, path.state, search.instruction());
  const bool is_guess = search.instruction().flow == Flow::jump;
  const bool keeps_to_abi = restores_callee_saved(architecture, path.state);
  if (path.doubtful_edge != 0 || is_guess) {
    // A path that ran into another function has that one's frame on top of its own.
    const auto depth = exit.frame_address.above(path.stack_at_call.value_or(exit.frame_address));
    if (!keeps_to_abi || path.is_misaligned || depth.value_or(0) % stack_alignment != 0)
      return std::nullopt;
  }
  auto rule = rule_from_exit(architecture, path.state, exit);
  if (!rule) return std::nullopt;
  // Without an epilogue before it, an indirect jump may as well be that of a switch.
  if (is_guess &&
      (!path.has_just_popped || search.destination().kind == SymbolicValue::Kind::entry))
    return std::nullopt;
  return Onward{std::move(*rule), exit.frame_address,
                path.doubtful_edge != 0 || is_guess || !keeps_to_abi, is_guess};
}

std::optional<RuleInference::Onward> RuleInference::read_to_exit(std::uint64_t address) {
  constexpr std::size_t most_instructions = 4000;
  std::optional<Onward> guess;
  for (FlowSearch search(code_, address, most_instructions); search.next();) {
    callees_.guide(search);
    if (!search.leaves()) continue;
    auto onward = judge_exit(search);
    if (onward && !onward->is_tail_call_guessed) return onward;
    if (!guess) guess = std::move(onward);
  }
  return guess;
}

// Only the prologue tells whether a saved frame pointer is also used as one.
bool RuleInference::is_certain(const Onward& onward) const {
  const auto& architecture = code_.architecture;
  return !onward.is_doubtful &&
         onward.frame_address.above(SymbolicValue::initial(architecture.stack_pointer)) &&
         std::ranges::count(onward.rule.registers, architecture.frame_pointer,
                            &RegisterRule::number) == 0;
}

std::optional<Rule> RuleInference::nearby_rule_at(std::uint64_t address, std::uint64_t frame_size) {
  constexpr std::size_t most_instructions = 200;
  for (FlowSearch search(code_, address, most_instructions); search.next();) {
    const auto flow = search.instruction().flow;
    if (flow == Flow::call || flow == Flow::system_call) search.end_path();
    auto onward = flow == Flow::ret ? judge_exit(search) : std::nullopt;
    if (!onward || !onward->rule.base_expression.empty() ||
        onward->rule.base_register != code_.architecture.stack_pointer)
      continue;
    // A path that strays into another function misses some of the frame, and never finds more.
    if (!onward->is_doubtful || onward->rule.base_offset > frame_size)
      return std::move(onward->rule);
  }
  return std::nullopt;
}

References& RuleInference::references_near(std::uint64_t address) {
  const auto window = References::window_around(code_, address);
  return references_.try_emplace(window, code_, window).first->second;
}

// What it gives lasts until the next call.
const FunctionFlow& RuleInference::function_at(FunctionStart start, References& references) {
  constexpr std::size_t most_instructions_kept = 100'000;
  if (instructions_kept_ > most_instructions_kept) {
    functions_.clear();
    instructions_kept_ = 0;
  }
  const auto [known, is_new] = functions_.try_emplace(start, code_, callees_, references, start);
  if (is_new) instructions_kept_ += known->second.size() + 1;
  return known->second;
}

std::optional<SymbolicState> RuleInference::read_from_start(std::uint64_t address) {
  // Work that an earlier question did counts too, so that no answer depends on that.
  constexpr std::size_t most_work = 100'000;
  std::size_t work = 0;
  auto& references = references_near(address);
  const auto find_among = [&](std::span<const FunctionStart> starts, auto state_in) {
    std::optional<SymbolicState> state;
    for (std::size_t index = 0; index < starts.size() && !state && work < most_work; ++index) {
      const auto& function = function_at(starts[index], references);
      work += function.work();
      state = state_in(function);
    }
    return state;
  };

  const auto starts = referenced_starts(references, address);
  std::optional<SymbolicState> unproven;
  auto state = find_among(starts, [&](const FunctionFlow& function) {
    if (!function.is_proven() && !unproven) unproven = function.state_at(address);
    return function.is_proven() ? function.state_at(address) : std::nullopt;
  });
  if (state) return state;
  state = find_among(unlikely_starts(code_, references, address),
                     [&](const auto& function) { return function.state_at(address); });
  if (state) return state;
  work = 0;
  state = find_among(
      starts, [&](const auto& function) { return function.state_past_goto(address, callees_); });
  return state ? state : unproven;
}

std::optional<Rule> RuleInference::rule_at(std::uint64_t address, bool is_calling) {
  const auto& architecture = code_.architecture;
  auto onward = read_to_exit(address);
  if (onward && is_certain(*onward)) return std::move(onward->rule);
  auto state = read_from_start(address);
  if (state && is_calling) state->forget_caller_saved(address);
  auto rule = state ? rule_from_start(architecture, *state) : std::nullopt;
  if (!state || !rule) return onward ? std::optional(std::move(onward->rule)) : std::nullopt;
  if (!onward || onward->frame_address.kind != SymbolicValue::Kind::initial) return rule;

  const auto found = (*state)[onward->frame_address.base].plus(onward->frame_address.offset);
  if (found.above(FunctionExit(architecture).frame_address).value_or(0) == 0) return rule;
  return rule->keeps_frame_pointer ? rule : std::nullopt;
}

}  // namespace perfhost::unwind
