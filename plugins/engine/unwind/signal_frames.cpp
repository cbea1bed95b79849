#include "engine/unwind/signal_frames.hpp"

#include <dwarf.h>

namespace perfhost::unwind {
namespace {

Rule rule_of_signal_context(const MachineCode& code, std::uint64_t offset) {
  const auto& architecture = code.architecture;
  Rule rule{.return_register = architecture.program_counter, .is_signal_frame = true};
  for (const unsigned number : code.instruction_set.signal_context) {
    const Operation slot{DW_OP_bregx, architecture.stack_pointer, offset};
    if (number == architecture.stack_pointer) {
      rule.base_expression = {slot, {DW_OP_deref}};
    } else if (number < most_registers) {
      rule.registers.push_back({number, RegisterRule::Kind::saved_at_expression, 0, {slot}});
    }
    offset += architecture.word_size;
  }
  return rule;
}

// A sample inside the system call has the address after it, which may also start a function.
bool is_in_no_function(const MachineCode& code, std::uint64_t address) {
  const auto flow = code.at(address).flow;
  return flow == Flow::padding || flow == Flow::trap;
}

}  // namespace

std::optional<Rule> signal_frame_rule(const MachineCode& code, std::uint64_t address,
                                      bool is_return) {
  for (const auto& [bytes, context_offset] : code.instruction_set.signal_trampolines) {
    const auto is_at = [&, &bytes = bytes](std::size_t offset) {
      return code.image.code_at(address - offset).starts_with(bytes);
    };
    if (is_at(0) || (!is_return && (is_at(bytes.size() - code.instruction_set.system_call.size()) ||
                                    (is_at(bytes.size()) && is_in_no_function(code, address))))) {
      return rule_of_signal_context(code, context_offset);
    }
  }
  return std::nullopt;
}

}  // namespace perfhost::unwind
