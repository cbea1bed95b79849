#include "engine/unwind/cursor.hpp"

#include <algorithm>
#include <bit>

namespace perfhost::unwind {

std::optional<Cursor> Cursor::start(const Architecture& architecture, std::uint64_t register_mask,
                                    const kernel::SampleTail& sample, kernel::ByteOrder order,
                                    std::uint64_t last_mapping, std::span<const Piece> pieces) {
  const bool is_narrower =
      sample.user_registers.abi == PERF_SAMPLE_REGS_ABI_32 && architecture.word_size == 8;
  const auto& own =
      is_narrower && architecture.compatible != nullptr ? *architecture.compatible : architecture;
  Cursor cursor(own);
  for (std::size_t index = 0; index < sample.user_registers.values.size(); ++index) {
    const auto kernel_number = static_cast<std::size_t>(std::countr_zero(register_mask));
    register_mask &= register_mask - 1;
    if (kernel_number >= own.from_kernel_number.size()) break;
    if (const int number = own.from_kernel_number[kernel_number]; number >= 0) {
      cursor.registers_.set(static_cast<unsigned>(number), sample.user_registers.values[index]);
    }
  }
  const auto instruction = cursor.registers_.get(own.program_counter);
  const auto stack_pointer = cursor.registers_.get(own.stack_pointer);
  if (!instruction || !stack_pointer) return std::nullopt;
  cursor.address_ = *instruction;
  cursor.address_mask_ = own.address_mask(*stack_pointer | last_mapping);
  // A 32-bit process that numbers its registers in a way of its own gets its first frame alone.
  if (is_narrower && architecture.compatible == nullptr) return cursor;
  cursor.stack_ = {pieces.empty() ? Piece{*stack_pointer, sample.user_stack} : pieces.front(),
                   pieces, order, own.word_size};
  prefetch_stack(cursor.stack_.current.bytes.data());
  return cursor;
}

[[gnu::always_inline]] inline std::optional<std::uint64_t> Cursor::frame_address(
    const Rule& rule) const {
  if (!rule.base_expression.empty()) [[unlikely]]
    return evaluate(rule.base_expression, registers_, stack_, {});
  if (!knows_stack_pointer_ && rule.base_register == architecture_->stack_pointer) [[unlikely]] {
    const auto saved =
        std::ranges::find(rule.registers, architecture_->frame_pointer, &RegisterRule::number);
    const auto pointer = frame_pointer();
    if (!rule.keeps_frame_pointer || saved == rule.registers.end() || !pointer) return std::nullopt;
    return *pointer - saved->offset;
  }
  const auto base = registers_.get(rule.base_register);
  if (!base) return std::nullopt;
  return *base + rule.base_offset;
}

[[gnu::always_inline]] inline std::optional<std::uint64_t> Cursor::restore(
    const RegisterRule& rule, std::uint64_t frame, std::uint64_t stack_pointer) const {
  using Kind = RegisterRule::Kind;
  std::uint64_t address = frame + rule.offset;
  if (rule.kind != Kind::saved_at_offset) [[unlikely]] {
    const auto result = evaluate(rule.expression, registers_, stack_, frame);
    if (!result || rule.kind == Kind::value_of_expression) return result;
    address = *result;
  }
  // In an epilogue, the rules still name the slots of registers that have been popped already.
  if (address < stack_pointer && !stack_.holds(stack_.current, address) &&
      rule.number != architecture_->program_counter) [[unlikely]]
    return registers_.get(rule.number);
  return stack_.word_at(address);
}

Cursor::Step Cursor::step(const Rule& rule, bool may_change_stacks) {
  if (rule.is_outermost || (rule.outermost_if_zero && registers_.get(*rule.outermost_if_zero) == 0))
    return Step::at_root;
  const auto found = frame_address(rule);
  if (!found) return stack_.missed ? Step::beyond_copy : Step::lost;
  const std::uint64_t frame = *found;
  const std::uint64_t bottom = stack_pointer();

  // Each is restored from the registers as they were, and these change only if the step succeeds.
  Registers::Changes caller(registers_);
  caller.set(architecture_->program_counter, std::nullopt);
  caller.set(architecture_->stack_pointer, frame);
  for (const auto& each : rule.registers) caller.set(each.number, restore(each, frame, bottom));

  // A signal's handler may run on a stack of its own. Any other caller's frame lies higher.
  const bool may_go_down = rule.is_signal_frame || may_change_stacks;
  const auto saved_return = caller.get(rule.return_register);
  if (!saved_return)
    return stack_.missed && (frame > bottom || may_go_down) ? Step::beyond_copy : Step::lost;
  const std::uint64_t return_address = *saved_return & address_mask_;
  if (return_address == 0) return rule.is_guess ? Step::lost : Step::at_root;

  const bool went_down = caller.get(architecture_->stack_pointer) < bottom;
  const bool stood_still = frame == bottom && return_address - 1 == instruction();
  if (stood_still || (went_down && !may_go_down)) return Step::lost;

  caller.set(architecture_->program_counter, return_address);
  caller.apply();
  address_ = return_address;
  // A signal interrupts an instruction. It does not return past one.
  is_return_ = !rule.is_signal_frame;
  // On ARM the saved frame pointer may be anywhere in its frame.
  knows_stack_pointer_ = !rule.is_guess || architecture_->bases_frames_on_frame_pointer;
  return Step::to_caller;
}

Cursor::Step Cursor::move_to(const Registers& caller, bool is_return) {
  const std::uint64_t address =
      caller.get(architecture_->program_counter).value_or(0) & address_mask_;
  if (address == 0 ||
      (address == address_ && caller.get(architecture_->stack_pointer) == stack_pointer()))
    return Step::lost;
  registers_ = caller;
  address_ = address;
  is_return_ = is_return;
  knows_stack_pointer_ = true;
  return Step::to_caller;
}

std::optional<std::size_t> Cursor::frames_up_to(const Cursor& outer, std::size_t most) const {
  std::size_t count = 0;
  for (auto pointer = frame_pointer(); pointer && count <= most; ++count) {
    if (pointer == outer.frame_pointer()) return count;
    pointer = stack_.word_at(*pointer);
  }
  return std::nullopt;
}

}  // namespace perfhost::unwind
