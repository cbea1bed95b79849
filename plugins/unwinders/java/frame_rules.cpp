#include "unwinders/java/frame_rules.hpp"

namespace perfhost::java {
namespace {

using Kind = Exit::Kind;

// The state is one in which the frame is complete.
FrameRule by_frame_size(const Blob& blob, const State& state = {}) {
  const Value top = state[cpu::sp].plus(blob.frame_size);
  return {state.word_at(top.plus(cpu::saved_pc)), top, state.word_at(top.plus(cpu::saved_fp))};
}

// The state is one in which the return address is on top of the stack.
FrameRule by_return(const State& state) {
  return {state.word_at(state[cpu::sp]), state[cpu::sp].plus(8), state[cpu::fp]};
}

// The state is one in which the return address has been taken off the stack.
FrameRule by_jump(const State& state, const Value& target) {
  return {target, state[cpu::sp], state[cpu::fp]};
}

FrameRule by_return_to_c(const State& state) {
  auto rule = by_return(state);
  rule.may_return_to_c = true;
  for (const Register number : cpu::callee_saved) rule.restored.emplace_back(number, state[number]);
  return rule;
}

// An interpreted method's arguments extend the frame of its caller.
FrameRule with_sender_sp(FrameRule rule, const State& state) {
  rule.sp = state[cpu::sender_sp];
  return rule;
}

}  // namespace

FrameRules rules_in_nmethod(const Memory& memory, const Blob& blob, const Scopes& scopes,
                            Place place) {
  const bool is_compiled = blob.kind == Blob::Kind::compiled;
  const bool is_in_handler = is_compiled && place.address >= blob.nmethod.exception_handler;
  if (place.is_return ? scopes.has_mark(place.address) : is_in_handler)
    return {by_frame_size(blob)};

  // A frame is complete at a call of Java or the runtime, and at the jump of a switch.
  const auto exit = find_exit(memory, blob.code, place.address, [&](const Instruction& each) {
    return each.flow == Flow::call ? scopes.has_mark(each.end)
                                   : each.flow == Flow::indirect_jump && is_compiled;
  });
  FrameRules rules;
  if (exit)
    rules = {exit->kind == Kind::goal ? by_frame_size(blob, exit->state) : by_return(exit->state)};
  // An endless loop has no exit, and a native wrapper may load its stack pointer from elsewhere.
  const bool is_past_prologue =
      place.address >= displaced(blob.code.begin, blob.frame_complete_offset);
  if (blob.frame_size != 0 && (exit ? place.is_return && !is_compiled : is_past_prologue))
    rules.push_back(by_frame_size(blob));
  return rules;
}

FrameRules rules_in_stub(const Memory& memory, const Blob& blob, std::string_view name,
                         Place place) {
  const bool has_fixed_frame = place.is_return && blob.frame_size != 0;
  // It replaces the frames above its own, so its way out tells nothing of them.
  if (blob.kind == Blob::Kind::deoptimiser)
    return has_fixed_frame ? FrameRules{by_frame_size(blob)} : FrameRules();

  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  const bool has_exception = has("xception") || has("rethrow");
  const auto exit = find_exit(memory, blob.code, place.address);
  FrameRules rules;
  if (exit && exit->kind == Kind::ret) {
    rules.push_back(by_return_to_c(exit->state));
    rules.back().may_resume = has_exception || has("Safepoint");
  }
  if (has_fixed_frame) rules.push_back(by_frame_size(blob));
  if (!exit || exit->kind == Kind::ret) return rules;

  const State& state = exit->state;
  const bool is_indirect = exit->kind == Kind::indirect_jump;
  if (is_indirect && blob.kind == Blob::Kind::adapter)
    return {with_sender_sp(by_return(state), state)};
  rules.push_back(is_indirect && has_exception ? by_jump(state, state[cpu::throwing_pc])
                                               : by_return(state));
  return rules;
}

FrameRules rules_in_interpreter(const Memory& memory, const Interpreter::Frameless& part,
                                Address address) {
  const bool is_entry = part.kind == Interpreter::Frameless::Kind::entry;
  const auto exit = find_exit(memory, part.codelet, address, [&](const Instruction& each) {
    return is_entry && each.end == part.range.end;
  });
  if (!exit) return {};
  const State& state = exit->state;
  if (exit->kind == Kind::goal) {
    const auto saved = [&](std::int32_t offset) {
      return state.word_at(state[cpu::fp].plus(offset));
    };
    return {{saved(cpu::interpreted::saved_pc), state[cpu::sender_sp],
             saved(cpu::interpreted::saved_fp)}};
  }
  if (exit->kind != Kind::indirect_jump) return {with_sender_sp(by_return(state), state)};
  // It returns, or passes an exception on, or else enters code that replaces the method's frame.
  return {by_jump(state, exit->target), by_jump(state, state[cpu::throwing_pc]), by_return(state)};
}

FrameRule interpreted_rule(bool has_sender_sp) {
  const auto saved = [](std::int32_t offset) { return Value{cpu::fp}.plus(offset).loaded(); };
  return {saved(cpu::interpreted::saved_pc),
          has_sender_sp ? saved(cpu::interpreted::sender_sp) : Value{cpu::sender_sp},
          saved(cpu::interpreted::saved_fp)};
}

}  // namespace perfhost::java
