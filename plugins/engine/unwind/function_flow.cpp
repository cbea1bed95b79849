#include "engine/unwind/function_flow.hpp"

#include <algorithm>

#include "engine/unwind/function_exit.hpp"

namespace perfhost::unwind {

// One attempt. It fails where the code contradicts itself, and then may blame an edge.
class FunctionFlow::Reading {
 public:
  Reading(FunctionFlow& flow, Callees& callees, References& references, FunctionStart start,
          std::span<const std::uint64_t> shunned)
      : flow_(flow),
        architecture_(flow.code_.architecture),
        callees_(callees),
        references_(references),
        start_(start),
        at_start_(architecture_),
        search_(flow.code_, start.address, most_instructions, &references, shunned) {}

  bool run() {
    while (search_.next()) {
      record();
      if (!has_no_conflict() || (search_.leaves() && !check_exit())) return false;
      guide();
    }
    flow_.probe_loops_.assign(search_.probe_loops().begin(), search_.probe_loops().end());
    if (!has_no_conflict()) return false;
    flow_.is_proven_ = is_called() || has_returned_ || has_aligned_call_;
    if (is_called()) return true;
    if (has_returned_) return !has_broken_abi_;
    return start_.evidence == FunctionStart::Evidence::taken && !has_misaligned_call_ &&
           (has_aligned_call_ || !has_odd_jump_);
  }

  std::size_t work() const { return search_.work(); }
  // Where the edge leads that seems never to be taken, or 0.
  std::uint64_t suspect() const { return is_called() || has_aligned_call_ ? suspect_ : 0; }

 private:
  static constexpr std::size_t most_instructions = 20'000;
  static constexpr unsigned longest_run = 32;  // So that one instruction's state is soon found.

  bool is_called() const { return start_.evidence == FunctionStart::Evidence::called; }

  void record() {
    const auto& path = search_.path();
    if (path.is_new_run || ++run_length_ == longest_run) {
      flow_.runs_.push_back({path.address, path.state});
      run_length_ = 0;
    }
    flow_.run_of_[path.address] = static_cast<std::uint32_t>(flow_.runs_.size() - 1);
  }

  bool has_no_conflict() {
    for (; conflicts_seen_ < search_.conflicts().size(); ++conflicts_seen_) {
      const auto& [address, suspect] = search_.conflicts()[conflicts_seen_];
      const auto state = flow_.state_at(address);
      // With a frame pointer, alloca may move the stack pointer on one path only.
      if (state && has_frame_pointer(*state)) continue;
      suspect_ = suspect;
      return false;
    }
    return true;
  }

  bool has_frame_pointer(const SymbolicState& state) const {
    const unsigned number = architecture_.frame_pointer;
    return state.load(state[number]) == SymbolicValue::initial(number);
  }

  bool keeps_callee_saved() const {
    return std::ranges::all_of(architecture_.callee_saved, [&](unsigned number) {
      return search_.path().state[number] == SymbolicValue::initial(number);
    });
  }

  bool check_exit() {
    const auto& path = search_.path();
    const FunctionExit exit(architecture_, path.state, search_.instruction());
    const auto error = exit.frame_address.above(at_start_.frame_address);
    const bool is_sound =
        error == 0 && exit.return_address == at_start_.return_address && keeps_callee_saved();
    if (search_.instruction().flow == Flow::jump) {
      has_odd_jump_ |= !is_sound;
      if (error != 0 && !flow_.computed_goto_) flow_.computed_goto_ = path.address;
      if (error.value_or(0) <= 0) return true;
    } else {
      has_returned_ |= is_sound;
      if (is_sound || (is_called() && error.value_or(0) == 0)) return true;
    }
    suspect_ = search_.suspect_of_exit();
    return false;
  }

  void note_alignment() {
    const auto& state = search_.path().state;
    const auto depth = at_start_.frame_address.above(state.stack_pointer());
    // ARM's stack is always aligned, but a function saves the link register before it calls.
    const bool is_ready = architecture_.link_register == 0
                              ? depth.value_or(0) % stack_alignment == 0 && depth.value_or(1) > 0
                              : std::ranges::count(state.slots(), at_start_.return_address,
                                                   &SymbolicState::Slot::value) != 0;
    (is_ready ? has_aligned_call_ : has_misaligned_call_) = true;
    // GCC does not align the stack for a callee that it knows, and that returns.
    const auto& call = search_.instruction();
    has_broken_abi_ |=
        !is_ready && (call.target_register ||
                      flow_.code_.at(search_.path().address + call.length).flow == Flow::padding);
  }

  void guide() {
    const auto& instruction = search_.instruction();
    if (instruction.flow == Flow::call) note_alignment();
    callees_.guide(search_);
    if (instruction.flow != Flow::jump || !references_.is_function(instruction.target)) return;
    const FunctionExit exit(architecture_, search_.path().state, instruction);
    if (exit.frame_address == at_start_.frame_address && keeps_callee_saved()) {  // A tail call.
      has_returned_ = true;
      search_.end_path();
    }
  }

  FunctionFlow& flow_;
  const Architecture& architecture_;
  Callees& callees_;
  References& references_;
  FunctionStart start_;
  FunctionExit at_start_;
  FlowSearch search_;

  unsigned run_length_ = 0;
  std::size_t conflicts_seen_ = 0;
  std::uint64_t suspect_ = 0;
  bool has_returned_ = false;
  bool has_aligned_call_ = false;
  bool has_misaligned_call_ = false;
  bool has_broken_abi_ = false;
  bool has_odd_jump_ = false;
};

FunctionFlow::FunctionFlow(const MachineCode& code, Callees& callees, References& references,
                           FunctionStart start)
    : code_(code) {
  constexpr std::size_t most_attempts = 8;
  constexpr std::size_t most_work = 40'000;
  std::vector<std::uint64_t> shunned;
  while (shunned.size() < most_attempts && work_ < most_work) {
    Reading reading(*this, callees, references, start, shunned);
    const bool is_sound = reading.run();
    work_ += reading.work();
    if (is_sound) return;
    runs_ = std::vector<Run>();
    computed_goto_.reset();
    run_of_ = decltype(run_of_)();
    if (reading.suspect() == 0) return;
    shunned.push_back(reading.suspect());
  }
}

std::optional<SymbolicState> FunctionFlow::state_at(std::uint64_t address) const {
  const auto found = run_of_.find(address);
  if (found == run_of_.end()) return std::nullopt;
  auto [at, state] = runs_[found->second];
  while (at < address) {
    const auto instruction = code_.at(at);
    state.apply(instruction, at);
    at += std::max<unsigned>(instruction.length, 1);
  }
  for (const auto& loop : probe_loops_) {
    if (address < loop.first || address > loop.last) continue;
    // Each turn has another stack pointer, and only the limit stays.
    const auto limit = state[loop.limit];
    state.forget_caller_saved(address);
    state.forget(code_.architecture.stack_pointer, address);
    state.set(loop.limit, limit);
    if (const unsigned link = code_.architecture.link_register)
      state.set(link, runs_[found->second].state[link]);
  }
  return state;
}

// The frame is as at the goto, if the code comes back to this function's body or to another goto.
std::optional<SymbolicState> FunctionFlow::state_past_goto(std::uint64_t address,
                                                           Callees& callees) const {
  constexpr std::size_t most_instructions = 500;
  auto state = computed_goto_ ? state_at(*computed_goto_) : std::nullopt;
  if (!state) return std::nullopt;
  const unsigned stack_pointer = code_.architecture.stack_pointer;
  for (FlowSearch search(code_, address, most_instructions); search.next();) {
    callees.guide(search);
    const auto& path = search.path();
    const auto joined = state_at(path.address);
    const bool is_goto = search.leaves() && search.instruction().flow == Flow::jump;
    if (!joined && !is_goto) continue;
    search.end_path();
    const auto pushed = SymbolicValue::initial(stack_pointer).above(path.state.stack_pointer());
    if (!pushed || *pushed > 0 || path.has_passed_padding ||
        (joined ? joined->stack_pointer() != state->stack_pointer() : path.has_just_popped))
      continue;
    state->set(stack_pointer, state->stack_pointer().plus(*pushed));
    state->forget_caller_saved(address);
    return state;
  }
  return std::nullopt;
}

}  // namespace perfhost::unwind
