#include "engine/unwind/symbolic_state.hpp"

#include <algorithm>
#include <bit>

namespace perfhost::unwind {
namespace {

using Term = SymbolicValue::Kind;

constexpr std::size_t most_slots = 32;

// Damaged code may hold any number, so these wrap around.
std::int64_t shifted(std::int64_t number, unsigned shift) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(number) << shift);
}
std::int64_t negated(std::int64_t number) {
  return static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(number));
}

std::optional<SymbolicValue> sum_of(const SymbolicValue& left, SymbolicValue right,
                                    const Effect& effect) {
  if (right.kind == Term::number) return left.plus(shifted(right.offset, effect.shift));
  if (left.kind != Term::number) return std::nullopt;
  if (right.kind == Term::entry && right.offset == 0) {
    right.shift = effect.shift;
    if (effect.is_signed && right.entry_size > 0)
      right.entry_size = static_cast<std::int8_t>(-right.entry_size);
  } else if (effect.shift != 0) {
    return std::nullopt;
  }
  return right.plus(left.offset);
}

}  // namespace

SymbolicValue SymbolicValue::plus(std::int64_t more) const {
  auto sum = *this;
  __builtin_add_overflow(offset, more, &sum.offset);
  return sum;
}

std::optional<std::int64_t> SymbolicValue::above(const SymbolicValue& other) const {
  auto level = other;
  level.offset = offset;
  return level == *this ? std::optional(plus(negated(other.offset)).offset) : std::nullopt;
}

SymbolicState::SymbolicState(const Architecture& architecture) : architecture_(&architecture) {
  for (unsigned number = 0; number < most_registers; ++number)
    set(number, SymbolicValue::initial(number));
  forget(unknown_register, 0);
}

std::optional<SymbolicValue> SymbolicState::load(const SymbolicValue& address) const {
  const auto slot = std::ranges::find(slots_, address, &Slot::address);
  if (slot != slots_.end()) return slot->value;
  const auto inner = static_cast<std::int32_t>(address.offset);
  if ((address.kind != Term::number && address.kind != Term::initial) || inner != address.offset)
    return std::nullopt;
  return SymbolicValue{.kind = Term::loaded, .base = address.base, .inner = inner};
}

std::optional<SymbolicValue> SymbolicState::result_of(const Effect& effect) const {
  if (effect.source == unknown_register) return std::nullopt;
  const auto source = (*this)[effect.source].plus(effect.number);
  const auto& second = (*this)[effect.second];
  switch (effect.kind) {
    case Effect::Kind::add:
      return sum_of(source, second, effect);
    case Effect::Kind::subtract:
      if (second.kind != Term::number) return std::nullopt;
      return source.plus(negated(shifted(second.offset, effect.shift)));
    case Effect::Kind::insert: {
      auto value = (*this)[effect.target];
      value.offset &= ~shifted(0xffff, effect.shift);
      value.offset |= shifted(effect.number, effect.shift);
      return value.kind == Term::number ? std::optional(value) : std::nullopt;
    }
    case Effect::Kind::load:
      return load(source);
    case Effect::Kind::load_entry: {
      // Even if we do not know where the table is, a jump by its entry may stay in the function.
      const auto size = static_cast<std::int8_t>(effect.is_signed ? -effect.size : effect.size);
      const auto table = source.kind == Term::number ? source.offset : 0;
      return SymbolicValue{
          .kind = Term::entry, .entry_size = size, .inner = static_cast<std::int32_t>(table)};
    }
    default:
      return source;
  }
}

void SymbolicState::store(const Effect& effect) {
  const auto address = (*this)[effect.target].plus(effect.number);
  const auto& value = (*this)[effect.source];
  std::erase_if(slots_, [&](const Slot& slot) { return slot.address == address; });
  const bool is_on_stack =
      address.above(stack_pointer()) || effect.target == architecture_->frame_pointer;
  // Half of the room is for registers as they were, which a frame cannot do without.
  const bool is_initial = value.kind == Term::initial;
  // Else a later load would seem to give what the slot held before.
  const bool is_saving =
      effect.source == architecture_->frame_pointer ||
      (architecture_->link_register != 0 && effect.source == architecture_->link_register);
  if (is_on_stack && (value.kind != Term::opaque || is_saving) && effect.source != zero_register &&
      slots_.size() < (is_initial ? most_slots : most_slots / 2)) {
    slots_.push_back({address, value});
  }
}

void SymbolicState::note_restored(const Effect& load) {
  const auto address = (*this)[load.source].plus(load.number);
  const auto slot = std::ranges::find(slots_, address, &Slot::address);
  if (slot != slots_.end() && slot->value == SymbolicValue::initial(load.target))
    slot->is_restored = true;
}

void SymbolicState::apply(const Instruction& instruction, std::uint64_t address) {
  const auto old_top = stack_pointer();
  for (const auto& effect : instruction.effects()) {
    if (effect.kind == Effect::Kind::store) {
      store(effect);
      continue;
    }
    if (effect.kind == Effect::Kind::load) note_restored(effect);
    if (const auto value = result_of(effect)) {
      set(effect.target, *value);
    } else {
      forget(effect.target, address);
    }
  }
  for (auto rest = instruction.clobbered; rest != 0; rest &= rest - 1)
    forget(static_cast<unsigned>(std::countr_zero(rest)), address);
  if (stack_pointer().above(old_top).value_or(1) <= 0) return;
  std::erase_if(slots_, [&](const Slot& slot) {
    return slot.address.above(stack_pointer()).value_or(0) < 0;
  });
}

void SymbolicState::forget(unsigned number, std::uint64_t address) {
  set(number, {.kind = Term::opaque,
               .base = static_cast<std::uint8_t>(number),
               .inner = static_cast<std::int32_t>(address)});
}

void SymbolicState::forget_caller_saved(std::uint64_t address) {
  std::uint64_t kept = std::uint64_t{1} << architecture_->stack_pointer;
  for (const unsigned number : architecture_->callee_saved) kept |= std::uint64_t{1} << number;
  for (unsigned number = 0; number < most_registers; ++number) {
    if ((kept >> number & 1) == 0) forget(number, address);
  }
}

}  // namespace perfhost::unwind
