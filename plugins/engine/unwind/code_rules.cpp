#include "engine/unwind/code_rules.hpp"

#include <algorithm>

#include "engine/unwind/signal_frames.hpp"
#include "engine/unwind/stack_roots.hpp"

namespace perfhost::unwind {

// A return address that no call left finds the rule of the last instruction of the function
// before, which has no frame. Neither has a wrapper of `clone`.
bool CodeRules::is_doubtful(const Rule& rule, const Architecture& architecture) {
  const std::uint64_t pushed_by_call = architecture.link_register == 0 ? architecture.word_size : 0;
  return rule.is_signal_frame ||
         (!rule.is_outermost && rule.base_expression.empty() &&
          rule.base_register == architecture.stack_pointer && rule.base_offset == pushed_by_call);
}

Rule CodeRules::outermost() const {
  return {.base_register = code_.architecture.stack_pointer,
          .return_register = code_.architecture.program_counter,
          .is_outermost = true};
}

bool CodeRules::is_in_entry_code(std::uint64_t address) {
  if (!entry_code_) entry_code_ = entry_code(code_, callees_);
  return std::ranges::binary_search(*entry_code_, address);
}

std::optional<Rule> CodeRules::rule_at(std::uint64_t address, bool is_return,
                                       std::optional<Rule> in_table) {
  if (auto rule = signal_frame_rule(code_, address, is_return)) return rule;
  const auto instruction = is_return ? code_.call_before(address) : address;
  if (!instruction) return ends_fiber(code_, callees_, address) ? outermost() : in_table;
  const auto side = clone_side(code_, *instruction);
  if (side == CloneSide::child || (!in_table && is_in_entry_code(*instruction))) return outermost();
  auto rule = in_table ? std::move(in_table) : inference_.rule_at(*instruction, is_return);
  // Each of these CPUs has the result of a system call in its first register.
  if (rule && side == CloneSide::both) rule->outermost_if_zero = 0;
  return rule;
}

}  // namespace perfhost::unwind
