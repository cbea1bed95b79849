#include "engine/unwind/state_rules.hpp"

#include <dwarf.h>

#include <algorithm>

namespace perfhost::unwind {
namespace {

Operation register_plus(unsigned number, std::int64_t offset) {
  return {DW_OP_bregx, number, static_cast<std::uint64_t>(offset)};
}

// Builds a rule from values in terms of the registers at its instruction.
class RuleBuilder {
 public:
  using Term = SymbolicValue::Kind;

  RuleBuilder(const Architecture& architecture, const SymbolicValue& frame_address)
      : frame_address_(frame_address),
        rule_{.return_register = architecture.link_register != 0 ? architecture.link_register
                                                                 : architecture.program_counter,
              .is_inferred = true} {
    const auto offset = static_cast<std::uint64_t>(frame_address.offset);
    if (frame_address.kind == Term::initial) {
      rule_.base_register = frame_address.base;
      rule_.base_offset = offset;
    } else {
      rule_.base_expression = {register_plus(frame_address.base, frame_address.inner),
                               {DW_OP_deref},
                               {DW_OP_plus_uconst, offset}};
    }
  }

  static bool can_express(const std::optional<SymbolicValue>& value) {
    return value && (value->kind == Term::initial || value->kind == Term::loaded) &&
           value->base < most_registers;
  }

  void add_saved(unsigned number, std::int64_t offset) {
    rule_.registers.push_back({.number = number, .offset = static_cast<std::uint64_t>(offset)});
  }

  // An empty expression has no value, so the caller's register is then unknown.
  void add(unsigned number, const std::optional<SymbolicValue>& value) {
    using Kind = RegisterRule::Kind;
    if (value == SymbolicValue::initial(number)) return;
    if (!value || !can_express(value) || (value->kind == Term::loaded && value->offset != 0)) {
      rule_.registers.push_back({number, Kind::value_of_expression});
    } else if (value->kind == Term::initial) {
      rule_.registers.push_back(
          {number, Kind::value_of_expression, 0, {register_plus(value->base, value->offset)}});
    } else if (const auto offset =
                   SymbolicValue::initial(value->base).plus(value->inner).above(frame_address_)) {
      add_saved(number, *offset);
    } else {
      rule_.registers.push_back(
          {number, Kind::saved_at_expression, 0, {register_plus(value->base, value->inner)}});
    }
  }

  Rule& rule() { return rule_; }

 private:
  SymbolicValue frame_address_;
  Rule rule_;
};

// Says values of the function's start in terms of the registers now.
class Inversion {
 public:
  Inversion(const Architecture& architecture, const SymbolicState& state)
      : architecture_(architecture), state_(state), at_start_(architecture) {}

  std::optional<Rule> rule() const {
    const auto frame_address = find_frame_address();
    if (!frame_address) return std::nullopt;
    RuleBuilder builder(architecture_, *frame_address);
    for (const unsigned number : architecture_.callee_saved) add(builder, number);
    if (architecture_.link_register != 0) {
      if (!add(builder, architecture_.link_register)) return std::nullopt;
    } else if (at_start_.frame_address.above(state_.stack_pointer()).value_or(1) > 0 &&
               return_address_is_in_place()) {
      builder.add_saved(architecture_.program_counter, -std::int64_t{architecture_.word_size});
    } else if (const auto holder = register_with(at_start_.return_address)) {
      builder.add(architecture_.program_counter, holder);
    } else {
      return std::nullopt;
    }
    builder.rule().keeps_frame_pointer = keeps_frame_pointer();
    return std::move(builder.rule());
  }

 private:
  bool return_address_is_in_place() const {
    return state_.load(SymbolicValue::initial(architecture_.stack_pointer)) ==
           at_start_.return_address;
  }

  bool has_frame_record() const {
    const unsigned number = architecture_.frame_pointer;
    const auto slot =
        std::ranges::find(state_.slots(), state_[number], &SymbolicState::Slot::address);
    return slot != state_.slots().end() && slot->value == SymbolicValue::initial(number);
  }

  bool keeps_frame_pointer() const {
    const auto& record = state_[architecture_.frame_pointer];
    return has_frame_record() &&
           state_.load(record.plus(architecture_.word_size)) == at_start_.return_address;
  }

  std::optional<SymbolicValue> by_register(unsigned number, const SymbolicValue& value) const {
    const auto offset = value.above(state_[number]);
    return offset ? std::optional(SymbolicValue::initial(number).plus(*offset)) : std::nullopt;
  }

  // Only these two are the same on every path to an instruction.
  std::optional<SymbolicValue> by_pointers(const SymbolicValue& value) const {
    const auto by_frame =
        has_frame_record() ? by_register(architecture_.frame_pointer, value) : std::nullopt;
    return by_frame ? by_frame : by_register(architecture_.stack_pointer, value);
  }

  std::optional<SymbolicValue> contents_of(const SymbolicState::Slot& slot) const {
    const auto address = by_pointers(slot.address);
    return address ? SymbolicState(architecture_).load(*address) : std::nullopt;
  }

  std::optional<SymbolicValue> register_with(const std::optional<SymbolicValue>& value) const {
    for (unsigned number = 0; number < most_registers; ++number) {
      if (state_[number] == value) return SymbolicValue::initial(number);
    }
    return std::nullopt;
  }

  // A function that realigns its stack keeps the old pointer in a register, and then saves that.
  std::optional<SymbolicValue> find_frame_address() const {
    const auto& wanted = at_start_.frame_address;
    if (const auto found = by_pointers(wanted)) return found->offset >= 0 ? found : std::nullopt;
    for (const auto& slot : state_.slots()) {
      const auto offset = wanted.above(slot.value);
      if (const auto contents = offset ? contents_of(slot) : std::nullopt)
        return contents->plus(offset.value_or(0));
    }
    std::optional<SymbolicValue> nearest;
    for (unsigned number = 0; number < most_registers; ++number) {
      const auto found = by_register(number, wanted);
      if (found && found->offset >= 0 && (!nearest || found->offset < nearest->offset))
        nearest = found;
    }
    return nearest;
  }

  // Another path may have changed the register, so its slot is the safer place until it is
  // restored.
  bool add(RuleBuilder& builder, unsigned number) const {
    const auto wanted = SymbolicValue::initial(number);
    const auto slot = std::ranges::find(state_.slots(), wanted, &SymbolicState::Slot::value);
    const bool is_intact = state_[number] == wanted;
    std::optional<SymbolicValue> place = is_intact ? wanted : register_with(wanted);
    if (slot != state_.slots().end() && !(is_intact && slot->is_restored)) {
      if (const auto offset = slot->address.above(at_start_.frame_address)) {
        builder.add_saved(number, *offset);
        return true;
      }
      if (const auto contents = contents_of(*slot)) place = contents;
    }
    builder.add(number, place);
    return place.has_value();
  }

  const Architecture& architecture_;
  const SymbolicState& state_;
  FunctionExit at_start_;
};

}  // namespace

std::optional<Rule> rule_from_exit(const Architecture& architecture, const SymbolicState& state,
                                   const FunctionExit& exit) {
  const auto& frame_address = exit.frame_address;
  if (!RuleBuilder::can_express(frame_address)) return std::nullopt;
  const bool is_plain = frame_address.kind == SymbolicValue::Kind::initial;
  // A stack pointer from any other register is that of another context, as in longjmp.
  if ((frame_address.base != architecture.stack_pointer &&
       frame_address.base != architecture.frame_pointer) ||
      (is_plain && frame_address.offset < 0)) {
    return std::nullopt;
  }
  // Nothing is saved below the stack pointer.
  const auto saved = exit.return_address.value_or(SymbolicValue());
  if (saved.kind == SymbolicValue::Kind::loaded && saved.base == architecture.stack_pointer &&
      saved.inner < 0)
    return std::nullopt;
  RuleBuilder builder(architecture, frame_address);
  for (const unsigned number : architecture.callee_saved) builder.add(number, state[number]);
  if (architecture.link_register == 0 && !is_plain) {
    builder.add_saved(architecture.program_counter, -std::int64_t{architecture.word_size});
  } else if (RuleBuilder::can_express(exit.return_address)) {
    builder.add(builder.rule().return_register, exit.return_address);
  } else {
    return std::nullopt;
  }
  builder.rule().keeps_frame_pointer = keeps_frame_pointer(builder.rule(), architecture) &&
                                       builder.rule().base_register == architecture.frame_pointer;
  return std::move(builder.rule());
}

std::optional<Rule> rule_from_start(const Architecture& architecture, const SymbolicState& state) {
  return Inversion(architecture, state).rule();
}

}  // namespace perfhost::unwind
