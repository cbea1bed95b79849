#include "engine/capture/sample/stack_walk.hpp"

#include "engine/unwind/cursor.hpp"

namespace perfhost::capture {
namespace {

using Step = unwind::Cursor::Step;

// Leaves room in a record for the kernel's frames and the other fields.
constexpr std::size_t most_frames = 7000;

class Walk {
 public:
  Walk(CodeView& code, const WalkInput& input, std::vector<std::uint64_t>& addresses)
      : code_(code), input_(input), addresses_(addresses) {}

  std::optional<Cut> run(unwind::Cursor cursor) {
    const auto first = cursor;
    for (;;) {
      const auto* rule = code_.rule_at(cursor.instruction());
      if (rule == nullptr && !addresses_.empty()) return Cut::no_rules;
      // A reader steps back one byte from each return address. A signal's trampoline was not
      // called, so its own first byte is the place.
      const int ahead = addresses_.empty() ? 0 : rule->is_signal_frame ? 2 : 1;
      addresses_.push_back(cursor.instruction() + static_cast<std::uint64_t>(ahead));
      if (rule == nullptr) return Cut::no_rules;
      if (addresses_.size() == most_frames) return Cut::end_of_copy;
      // By convention, the outermost frame has no frame pointer.
      if (rule->is_guess && cursor.frame_pointer() == 0) return std::nullopt;
      switch (cursor.step(*rule)) {
        case Step::to_caller:
          continue;
        case Step::at_root:
          return std::nullopt;
        case Step::beyond_copy:
          return follow_pointers(*rule, first.frames_up_to(cursor));
        case Step::lost:
          return Cut::no_rules;
      }
    }
  }

 private:
  // `depth` is how many frame records the kernel passed before that of the last frame so far.
  std::optional<Cut> follow_pointers(const unwind::Rule& last_rule,
                                     std::optional<std::size_t> depth) {
    const auto* rule = &last_rule;
    const auto& chain = input_.pointer_chain;
    const std::size_t first = depth.value_or(chain.size()) + 1;
    std::size_t next = first;
    for (; next < chain.size() && rule->keeps_frame_pointer; ++next) {
      rule = code_.rule_at(chain[next] - 1);
      if (rule == nullptr) return Cut::no_rules;
      addresses_.push_back(chain[next]);
    }
    if (rule->is_outermost || is_at_start_of_thread()) return std::nullopt;
    if (rule->keeps_frame_pointer && input_.chain_is_full) return Cut::end_of_copy_and_chain;
    if (!rule->is_guess) return Cut::end_of_copy;
    // Code without rules ends where its frame pointers do, if it had any.
    return next != first ? std::nullopt : std::optional(Cut::no_rules);
  }

  // The C library's own first frames may lack frame pointers, and nobody misses them.
  bool is_at_start_of_thread() const {
    const auto name_of = [&](std::size_t from_end) {
      return addresses_.size() > from_end
                 ? code_.function_at(addresses_.rbegin()[static_cast<std::ptrdiff_t>(from_end)] - 1)
                 : "";
    };
    return name_of(1) == "main" || name_of(0) == "start_thread" ||
           name_of(0).starts_with("__libc_start");
  }

  CodeView& code_;
  const WalkInput& input_;
  std::vector<std::uint64_t>& addresses_;
};

}  // namespace

void walk_user_stack(CodeView& code, const WalkInput& input, UserStack& stack) {
  stack.addresses.clear();
  const auto cursor = unwind::Cursor::start(input.architecture, input.register_mask, input.sample,
                                            kernel::ByteOrder::native, code.last_start());
  if (cursor && input.sample.user_registers.abi == PERF_SAMPLE_REGS_ABI_64) {
    stack.cut = Walk(code, input, stack.addresses).run(*cursor);
    return;
  }
  // A 32-bit process has its frame pointers alone, and a kernel thread has nothing.
  stack.addresses.assign(input.pointer_chain.begin(), input.pointer_chain.end());
  stack.cut = input.chain_is_full ? std::optional(Cut::end_of_copy_and_chain) : std::nullopt;
}

}  // namespace perfhost::capture
