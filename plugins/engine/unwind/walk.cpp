#include "engine/unwind/walk.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "engine/unwind/listed_frames.hpp"
#include "engine/unwind/plugin_step.hpp"

namespace perfhost::unwind {
namespace {

using Cause = model::Cut::Cause;

// A signal's frame is smaller than this, so a longer jump leads to another stack.
constexpr std::uint64_t longest_jump = 32 << 10;
constexpr std::uint64_t largest_stack = 64 << 20;

// Whether a thread that is in the kernel, and has no stack to copy, has lost it to an exec or an
// exit. It may instead be waiting for a new page of it.
bool has_lost_stack(const Sampled& sampled, const Cursor& cursor) {
  const bool is_without_memory = sampled.add_frame != nullptr && sampled.pointer_chain.empty();
  if (is_without_memory) return true;
  if (cursor.architecture().machine != EM_AARCH64) {
    // The result of a system call reads so until it returns.
    return static_cast<std::int32_t>(cursor.registers().get(0).value_or(0)) == -ENOSYS;
  }
  constexpr std::array<std::uint64_t, 4> exits_and_execs = {93, 94, 221, 281};
  return std::ranges::count(exits_and_execs, cursor.registers().get(8)) != 0;
}

class Walk {
 public:
  Walk(CodeView& code, const Sampled& sampled, const Cursor& first, UserStack& stack)
      : code_(code), sampled_(sampled), first_(first), cursor_(first), stack_(stack) {}

  Cause run() {
    const Cause cause = climb();
    note_depth(cursor_.stack_pointer());
    if (cause == Cause::unreadable) {
      stack_.wanted_start = stack_start_;
      stack_.wanted_bytes = cursor_.stack().missed.value_or(stack_start_) + 8 - stack_start_;
    }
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
      const std::size_t folded = stack_.folded.size();
      if (way.folds) [[unlikely]]
        fold_last(stack_, cursor_);
      const bool may_switch = way.stepper != nullptr || rule->is_signal_frame;
      const Step step = way.stepper != nullptr || rule->is_guess ? step_with_care(way, rule)
                                                                 : cursor_.step(*rule);
      if (stack_.folded.size() != folded) [[unlikely]]
        stack_.folded.back().top = cursor_.stack_pointer();
      if (step == Step::at_root) return Cause::none;
      if (step == Step::lost) return Cause::no_rules;
      if (step == Step::beyond_copy) return go_past_copy(rule);
      is_doubtful = rule != nullptr && (rule->is_guess || rule->is_inferred);
      if (may_switch && cursor_.stack_pointer() - bottom > longest_jump) {
        note_depth(bottom);
        has_switched_ = true;
        stack_start_ = cursor_.stack_pointer();
      }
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

  void note_depth(std::uint64_t stack_pointer) {
    if (stack_pointer > stack_start_)
      stack_.needed_bytes = std::max(stack_.needed_bytes, stack_pointer - stack_start_);
  }

  void note_guess(std::uint64_t instruction) {
    (code_.is_generated(instruction) ? has_met_jit_ : has_guessed_in_file_) = true;
  }

  // It sets `rule` to the one that it used, or to null.
  Step step_with_care(const Way& way, const Rule*& rule) {
    if (way.stepper != nullptr) {
      const auto [outcome, step] = plugins_.step(*way.stepper, cursor_);
      if (outcome == PERFHOST_STEP_FRAME_POINTER) {
        rule = &own_frame_pointer_rule();
        if (cursor_.frame_pointer().value_or(0) - cursor_.stack_pointer() > longest_jump)
          has_switched_ = true;
        return cursor_.step(*rule, true);
      }
      if (outcome != PERFHOST_STEP_AS_USUAL) {
        if (outcome == PERFHOST_STEP_OTHER_STACK) has_switched_ = true;
        rule = nullptr;
        return step;
      }
    }
    if (!rule->is_guess) return cursor_.step(*rule);

    rule = &own_frame_pointer_rule();
    note_guess(cursor_.instruction());
    // By convention, the outermost frame has no frame pointer.
    return cursor_.frame_pointer() == 0 ? Step::at_root : cursor_.step(*rule);
  }

  const Rule& own_frame_pointer_rule() {
    if (!frame_pointer_rule_) frame_pointer_rule_ = frame_pointer_rule(cursor_.architecture());
    return *frame_pointer_rule_;
  }

  Cause why_copy_ends() const {
    const std::uint64_t wanted = cursor_.stack().missed.value_or(UINT64_MAX);
    const bool has_this_stack =
        !has_switched_ || (stack_start_ != first_.stack_pointer() &&
                           StackCopy(cursor_.stack()).word_at(stack_start_).has_value());
    if (!has_this_stack || wanted - stack_start_ > largest_stack) return Cause::other_stack;
    if (sampled_.copy_limit && wanted - stack_start_ >= *sampled_.copy_limit - 8)
      return Cause::end_of_copy;
    // A fiber's first function may have the very top of its stack, and no return address.
    const auto ends_there = [&](const Piece& piece) {
      return wanted == piece.start + piece.bytes.size();
    };
    if (stack_.addresses.size() > 1 &&
        (ends_there(first_.stack().current) || std::ranges::any_of(sampled_.pieces, ends_there)))
      return Cause::none;
    return has_switched_ ? Cause::other_stack : Cause::unreadable;
  }

  Cause go_past_copy(const Rule* rule) {
    const Cause short_copy = why_copy_ends();
    if (rule == nullptr || short_copy == Cause::none) return short_copy;
    const auto& chain = sampled_.pointer_chain;
    // So many frame records the kernel passed before that of the last frame so far.
    auto passed = first_.frames_up_to(cursor_, chain.size());
    // Go may point the frame pointer below its stack pointer, and so out of the copy. What
    // changes stacks is in a chain only once.
    if (!passed && has_switched_ && std::ranges::count(chain, cursor_.address()) == 1)
      passed =
          static_cast<std::size_t>(std::ranges::find(chain, cursor_.address()) - chain.begin());
    const std::size_t first = passed.value_or(chain.size()) + 1;
    std::size_t next = first;
    for (; next < chain.size() && rule->keeps_frame_pointer; ++next) {
      const bool was_guess = rule->is_guess;
      const Way way = code_.way_at(chain[next], true);
      rule = way.rule;
      if (rule == nullptr || (was_guess && !may_return_to(*rule, chain[next])))
        return has_switched_ ? short_copy : Cause::no_rules;
      stack_.addresses.push_back(chain[next] + (way.is_planted ? 1 : 0));
      if (way.folds) stack_.folded.push_back({stack_.addresses.size() - 1, 0, 0});
      if (rule->is_guess) note_guess(chain[next] - 1);
      // It would have stepped otherwise, or added frames.
      if (way.stepper != nullptr &&
          (way.stepper->has_image() || !code_.is_generated(chain[next] - 1)))
        return short_copy;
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
  std::uint64_t stack_start_ = first_.stack_pointer();  // Of the stack that it is on.
  PluginSteps plugins_{code_, sampled_, stack_};
  std::optional<Rule> frame_pointer_rule_;
  bool has_switched_ = false;
  bool has_guessed_in_file_ = false;
  bool has_met_jit_ = false;
};

}  // namespace

void walk_user_stack(CodeView& code, const Sampled& sampled, UserStack& stack) {
  stack.addresses.clear();
  stack.folded.clear();
  stack.reads_process = false;
  stack.needed_bytes = stack.wanted_bytes = 0;
  stack.cut = Cause::none;
  const auto cursor = Cursor::start(code.architecture(), sampled.register_mask, sampled.tail,
                                    sampled.order, code.last_start(), sampled.pieces);
  const bool is_narrow = sampled.tail.user_registers.abi == PERF_SAMPLE_REGS_ABI_32;
  if (!cursor || (is_narrow && cursor->architecture().word_size != 4)) {
    // A kernel thread has nothing, and a process that we have no rules for has its frame pointers.
    stack.addresses.assign(sampled.pointer_chain.begin(), sampled.pointer_chain.end());
    if (cursor && stack.addresses.empty()) stack.addresses = {cursor->address()};
    if (cursor) stack.cut = Cause::no_rules;
  } else if (sampled.is_in_kernel && cursor->stack().current.bytes.empty() &&
             has_lost_stack(sampled, *cursor)) {
    if (code.is_mapped(cursor->address())) stack.addresses = {cursor->address()};
  } else {
    code.run_as(cursor->architecture());
    stack.cut = Walk(code, sampled, *cursor, stack).run();
    if (sampled.listed != nullptr) add_listed_frames(code, sampled, cursor->stack(), stack);
  }
}

}  // namespace perfhost::unwind
