#include "engine/unwind/cursor.hpp"

#include <algorithm>
#include <bit>

namespace perfhost::unwind {

std::optional<Cursor> Cursor::start(const Architecture& architecture, std::uint64_t register_mask,
                                    const kernel::SampleTail& sample, kernel::ByteOrder order,
                                    std::uint64_t last_mapping) {
  Cursor cursor(architecture);
  for (std::size_t index = 0; index < sample.user_registers.values.size(); ++index) {
    const auto kernel_number = static_cast<std::size_t>(std::countr_zero(register_mask));
    register_mask &= register_mask - 1;
    if (kernel_number >= architecture.from_kernel_number.size()) break;
    if (const int number = architecture.from_kernel_number[kernel_number]; number >= 0) {
      cursor.registers_.set(static_cast<unsigned>(number), sample.user_registers.values[index]);
    }
  }
  const auto instruction = cursor.registers_.get(architecture.program_counter);
  const auto stack_pointer = cursor.registers_.get(architecture.stack_pointer);
  if (!instruction || !stack_pointer) return std::nullopt;
  cursor.instruction_ = *instruction;
  cursor.address_mask_ = architecture.address_mask(*stack_pointer | last_mapping);
  // A 32-bit process numbers its registers otherwise, so it gets its first frame alone.
  if (sample.user_registers.abi == PERF_SAMPLE_REGS_ABI_64) {
    cursor.stack_ = {*stack_pointer, sample.user_stack, order};
    prefetch_stack(sample.user_stack.data());
  }
  return cursor;
}

[[gnu::always_inline]] inline std::optional<std::uint64_t> Cursor::restore(
    const RegisterRule& rule, std::uint64_t frame) const {
  using Kind = RegisterRule::Kind;
  std::uint64_t address = frame + rule.offset;
  if (rule.kind != Kind::saved_at_offset) [[unlikely]] {
    const auto result = evaluate(rule.expression, registers_, stack_, frame);
    if (!result || rule.kind == Kind::value_of_expression) return result;
    address = *result;
  }
  // In an epilogue, the rules still name the slots of registers that have been popped already.
  if (address < stack_.start && rule.number != architecture_->program_counter) {
    return registers_.get(rule.number);
  }
  return stack_.word_at(address);
}

Cursor::Step Cursor::step(const Rule& rule) {
  if (rule.is_outermost) return Step::at_root;
  std::uint64_t frame = 0;
  if (!rule.base_expression.empty()) [[unlikely]] {
    const auto result = evaluate(rule.base_expression, registers_, stack_, {});
    if (!result) return Step::lost;
    frame = *result;
  } else if (const auto base = registers_.get(rule.base_register)) {
    frame = *base + rule.base_offset;
  } else {
    return Step::lost;
  }

  // Each is restored from the registers as they were, and these change only if the step succeeds.
  Registers::Changes caller(registers_);
  caller.set(architecture_->program_counter, std::nullopt);
  caller.set(architecture_->stack_pointer, frame);
  for (const auto& each : rule.registers) caller.set(each.number, restore(each, frame));

  const auto saved_return = caller.get(rule.return_register);
  if (!saved_return) return frame > stack_.start ? Step::beyond_copy : Step::lost;
  const std::uint64_t return_address = *saved_return & address_mask_;
  if (return_address == 0) return rule.is_guess ? Step::lost : Step::at_root;
  // A handler may run on a stack of its own. Any other caller's frame lies higher.
  const bool went_down =
      caller.get(architecture_->stack_pointer) < registers_.get(architecture_->stack_pointer);
  const bool stood_still =
      frame == registers_.get(architecture_->stack_pointer) && return_address - 1 == instruction_;
  if (stood_still || (went_down && !rule.is_signal_frame)) return Step::lost;
  caller.set(architecture_->program_counter, return_address);
  caller.apply();
  // A signal interrupts an instruction. It does not return past one.
  instruction_ = rule.is_signal_frame ? return_address : return_address - 1;
  return Step::to_caller;
}

std::optional<std::size_t> Cursor::frames_up_to(const Cursor& outer) const {
  std::size_t count = 0;
  for (auto pointer = frame_pointer(); pointer; ++count) {
    if (pointer == outer.frame_pointer()) return count;
    const auto next = stack_.word_at(*pointer);
    pointer = next > pointer ? next : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace perfhost::unwind
