#include "engine/unwind/code_rules.hpp"

#include <algorithm>

#include "engine/unwind/signal_frames.hpp"
#include "engine/unwind/stack_roots.hpp"

namespace perfhost::unwind {

namespace {

// Each of these CPUs has the result of a system call in its first register.
constexpr unsigned result_register = 0;

bool says_the_same(const Rule& in_table, const Rule& inferred) {
  return in_table.base_offset == inferred.base_offset &&
         std::ranges::all_of(inferred.registers, [&](const RegisterRule& each) {
           const auto other =
               std::ranges::find(in_table.registers, each.number, &RegisterRule::number);
           return other == in_table.registers.end() || other->offset == each.offset;
         });
}

bool replaces_stack_pointer(const MachineCode& code, std::uint64_t start) {
  FlowSearch search(code, start, 3);
  while (search.next()) {
    const auto initial = SymbolicValue::initial(code.architecture.stack_pointer);
    if (!search.path().state.stack_pointer().above(initial)) return true;
  }
  return false;
}

}  // namespace

// A return address that no call left finds the rule of the last instruction of the function
// before, which has no frame. Neither has a wrapper of `clone`.
bool CodeRules::is_doubtful(const Rule& in_table, bool is_return,
                            const Architecture& architecture) {
  if (in_table.is_signal_frame) return true;
  if (in_table.is_outermost || !in_table.base_expression.empty() ||
      in_table.base_register != architecture.stack_pointer)
    return false;
  const std::uint64_t pushed_by_call = architecture.link_register == 0 ? architecture.word_size : 0;
  return in_table.base_offset == pushed_by_call || (architecture.machine == EM_386 && !is_return);
}

// Tables that were written by hand are wrong in many of glibc's 32-bit string functions. Its 64-bit
// arithmetic on long numbers pushes registers, and has tables that say nothing.
bool CodeRules::may_miss_pushes(std::uint64_t row_start, std::uint64_t address) const {
  if (code_.architecture.machine != EM_X86_64) return code_.architecture.machine == EM_386;
  const auto first = code_.image.number_at(row_start, 2).value_or(0);
  // Of rbx, of rbp, or of r12 to r15.
  const bool is_push =
      (first & 0xff) == 0x53 || (first & 0xff) == 0x55 || (first & 0xfcff) == 0x5441;
  return is_push && address > row_start;
}

Rule CodeRules::check(Rule in_table, std::uint64_t row_start, std::uint64_t address,
                      bool is_return) {
  if (auto rule = signal_frame_rule(code_, address, is_return)) return *rule;
  if (in_table.is_signal_frame) return in_table;
  if (is_return) {
    // The table of glibc's own end of a fiber is that of an ordinary function.
    const bool is_called = code_.call_before(address).has_value();
    const bool may_end_fiber = !is_called || replaces_stack_pointer(code_, row_start);
    return may_end_fiber && ends_fiber(code_, callees_, is_called ? row_start : address)
               ? outermost()
               : in_table;
  }
  const auto side = clone_side(code_, address);
  if (side == CloneSide::child) return outermost();
  if (side == CloneSide::both) in_table.outermost_if_zero = result_register;
  if (side != CloneSide::parent || !may_miss_pushes(row_start, address)) return in_table;
  const auto inferred = inference_.nearby_rule_at(address, in_table.base_offset);
  return inferred && !says_the_same(in_table, *inferred) ? *inferred : in_table;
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

std::optional<Rule> CodeRules::rule_at(std::uint64_t address, bool is_return) {
  if (auto rule = signal_frame_rule(code_, address, is_return)) return rule;
  const auto instruction = is_return ? code_.call_before(address) : address;
  if (!instruction)
    return ends_fiber(code_, callees_, address) ? std::optional(outermost()) : std::nullopt;
  const auto side = clone_side(code_, *instruction);
  if (side == CloneSide::child || is_in_entry_code(*instruction)) return outermost();
  if (is_return && code_.at(*instruction).target_register &&
      starts_fiber(code_, callees_, inference_.references_near(address), *instruction))
    return outermost();
  auto rule = inference_.rule_at(*instruction, is_return);
  if (rule && side == CloneSide::both) rule->outermost_if_zero = result_register;
  return rule;
}

}  // namespace perfhost::unwind
