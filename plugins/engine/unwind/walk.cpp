#include "engine/unwind/walk.hpp"

#include "engine/unwind/plugin_step.hpp"

namespace perfhost::unwind {
namespace {

using Cause = model::Cut::Cause;

// A signal's frame is smaller than this, so a longer jump leads to another stack.
constexpr std::uint64_t longest_jump = 32 << 10;
constexpr std::uint64_t largest_stack = 64 << 20;

class Walk {
 public:
  Walk(CodeView& code, const Sampled& sampled, const Cursor& first, UserStack& stack)
      : code_(code), sampled_(sampled), first_(first), cursor_(first), stack_(stack) {}

  Cause run() {
    const Cause cause = climb();
    if (!has_switched_) stack_.needed_bytes = cursor_.stack_pointer() - first_.stack_pointer();
    // A frame may be missing above one that a file's code gave no rule for. A JIT's own stubs are
    // such code, and keep frame pointers as all of its code does.
    return cause == Cause::none && has_guessed_in_file_ && !has_met_jit_ ? Cause::no_rules : cause;
  }

 private:
  using Step = Cursor::Step;

  Cause climb() {
    auto& addresses = stack_.addresses;
    for (bool is_doubtful = false;;) {
      const Way way = code_.way_at(cursor_.address(), cursor_.is_return());
      const Rule* rule = way.rule;
      if (!addresses.empty() && (rule == nullptr || is_doubtful)) [[unlikely]] {
        if (rule == nullptr) return is_doubtful ? Cause::no_rules : Cause::no_code;
        if (!may_return_to(*rule, cursor_.address())) return Cause::no_rules;
      }
      add(way.is_planted);
      if (rule == nullptr) return Cause::no_rules;
      if (addresses.size() >= model::Cut::most_frames) return Cause::too_deep;

      const std::uint64_t bottom = cursor_.stack_pointer();
      const bool is_plain = way.stepper == nullptr && !rule->is_guess && !rule->is_signal_frame;
      const Step step = is_plain ? cursor_.step(*rule) : step_with_care(way, rule);
      if (step == Step::at_root) return Cause::none;
      if (step == Step::lost) return Cause::no_rules;
      if (step == Step::beyond_copy) return go_past_copy(rule);
      is_doubtful = rule != nullptr && (rule->is_guess || rule->is_inferred);
      if (!is_plain && cursor_.stack_pointer() - bottom > longest_jump && may_have_switched_)
        note_switch(bottom);
    }
  }

  // A reader steps back one byte from each address but the first.
  void add(bool is_planted) {
    const bool is_behind = !stack_.addresses.empty() && (is_planted || !cursor_.is_return());
    stack_.addresses.push_back(cursor_.address() + (is_behind ? 1 : 0));
  }

  // A step that was a guess must lead to just after a call, or to where no call is expected.
  bool may_return_to(const Rule& rule, std::uint64_t address) {
    return rule.is_signal_frame || rule.is_outermost || !cursor_.is_return() ||
           code_.follows_call(address) != false;
  }

  void note_switch(std::uint64_t last_stack_pointer) {
    if (!std::exchange(has_switched_, true))
      stack_.needed_bytes = last_stack_pointer - first_.stack_pointer();
  }

  // It sets `rule` to the one that it used, or to null.
  Step step_with_care(const Way& way, const Rule*& rule) {
    may_have_switched_ = way.stepper != nullptr || rule->is_signal_frame;
    if (way.stepper != nullptr) {
      const auto [outcome, step] = step_by_plugin(*way.stepper, code_, sampled_, cursor_, stack_);
      if (outcome == PERFHOST_STEP_FRAME_POINTER) {
        rule = &own_frame_pointer_rule();
        if (cursor_.frame_pointer().value_or(0) - cursor_.stack_pointer() > longest_jump)
          note_switch(cursor_.stack_pointer());
        return cursor_.step(*rule, true);
      }
      if (outcome != PERFHOST_STEP_AS_USUAL) {
        if (outcome == PERFHOST_STEP_OTHER_STACK) note_switch(cursor_.stack_pointer());
        rule = nullptr;
        return step;
      }
    }
    if (!rule->is_guess) return cursor_.step(*rule);

    rule = &own_frame_pointer_rule();
    const bool is_readable = code_.follows_call(cursor_.instruction() + 1).has_value();
    (is_readable ? has_guessed_in_file_ : has_met_jit_) = true;
    // By convention, the outermost frame has no frame pointer.
    return cursor_.frame_pointer() == 0 ? Step::at_root : cursor_.step(*rule);
  }

  const Rule& own_frame_pointer_rule() {
    if (!frame_pointer_rule_) frame_pointer_rule_ = frame_pointer_rule(cursor_.architecture());
    return *frame_pointer_rule_;
  }

  Cause why_copy_ends() const {
    const std::uint64_t wanted = cursor_.stack().missed.value_or(UINT64_MAX);
    if (has_switched_ || wanted - first_.stack_pointer() > largest_stack) return Cause::other_stack;
    if (sampled_.copy_limit && wanted - first_.stack_pointer() >= *sampled_.copy_limit - 8)
      return Cause::end_of_copy;
    // A fiber's first function may have the very top of its stack, and no return address.
    const Piece& last = sampled_.pieces.empty() ? first_.stack().current : sampled_.pieces.back();
    const bool is_top = stack_.addresses.size() > 1 && wanted == last.start + last.bytes.size();
    return is_top ? Cause::none : Cause::unreadable;
  }

  Cause go_past_copy(const Rule* rule) {
    const Cause short_copy = why_copy_ends();
    if (rule == nullptr || short_copy == Cause::none) return short_copy;
    const auto& chain = sampled_.pointer_chain;
    // So many frame records the kernel passed before that of the last frame so far.
    const auto passed = first_.frames_up_to(cursor_, chain.size());
    const std::size_t first = passed.value_or(chain.size()) + 1;
    std::size_t next = first;
    for (; next < chain.size() && rule->keeps_frame_pointer; ++next) {
      const bool was_guess = rule->is_guess;
      const Way way = code_.way_at(chain[next], true);
      rule = way.rule;
      if (rule == nullptr || (was_guess && !may_return_to(*rule, chain[next])))
        return has_switched_ ? short_copy : Cause::no_rules;
      stack_.addresses.push_back(chain[next] + (way.is_planted ? 1 : 0));
    }
    if (rule->is_outermost || is_at_start_of_thread()) return Cause::none;
    if (rule->keeps_frame_pointer && sampled_.chain_is_full && short_copy == Cause::end_of_copy)
      return Cause::end_of_copy_and_chain;
    if (!rule->is_guess || sampled_.chain_is_full) return short_copy;
    // Code without rules ends where its frame pointers do, if it had any.
    if (next != first) return Cause::none;
    const bool is_on_stack =
        cursor_.frame_pointer().value_or(0) - cursor_.stack_pointer() < largest_stack;
    return is_on_stack || has_switched_ ? short_copy : Cause::no_rules;
  }

  // The C library's own first frames may lack frame pointers, and nobody misses them.
  bool is_at_start_of_thread() const {
    const auto& addresses = stack_.addresses;
    const auto name_of = [&](std::size_t from_end) {
      return addresses.size() > from_end
                 ? code_.function_at(addresses[addresses.size() - 1 - from_end] - 1)
                 : "";
    };
    return name_of(1) == "main" || name_of(0) == "start_thread" ||
           name_of(0).starts_with("__libc_start");
  }

  CodeView& code_;
  const Sampled& sampled_;
  const Cursor& first_;
  Cursor cursor_;
  UserStack& stack_;
  std::optional<Rule> frame_pointer_rule_;
  bool may_have_switched_ = false;  // In the last step.
  bool has_switched_ = false;
  bool has_guessed_in_file_ = false;
  bool has_met_jit_ = false;
};

}  // namespace

void walk_user_stack(CodeView& code, const Sampled& sampled, UserStack& stack) {
  stack.addresses.clear();
  stack.needed_bytes = 0;
  stack.cut = Cause::none;
  const auto cursor = Cursor::start(code.architecture(), sampled.register_mask, sampled.tail,
                                    sampled.order, code.last_start(), sampled.pieces);
  const bool is_narrow = sampled.tail.user_registers.abi == PERF_SAMPLE_REGS_ABI_32;
  if (!cursor || (is_narrow && cursor->architecture().word_size != 4)) {
    // A kernel thread has nothing, and a process that we have no rules for has its frame pointers.
    stack.addresses.assign(sampled.pointer_chain.begin(), sampled.pointer_chain.end());
    if (cursor && stack.addresses.empty()) stack.addresses = {cursor->address()};
    if (cursor) stack.cut = Cause::no_rules;
  } else if (sampled.is_in_kernel && cursor->stack().current.bytes.empty()) {
    // An exec or an exit has taken the stack away.
    if (cursor->address() != 0) stack.addresses = {cursor->address()};
  } else {
    code.run_as(cursor->architecture());
    stack.cut = Walk(code, sampled, *cursor, stack).run();
  }
}

}  // namespace perfhost::unwind
