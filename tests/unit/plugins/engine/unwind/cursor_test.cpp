// Stacks that are laid out here as a compiler would, so that every frame is known.
#include "engine/unwind/cursor.hpp"

#include <dwarf.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "support/dice.hpp"

namespace perfhost::unwind {
namespace {

// Runs calls and prologues from the root to the sampled frame.
class CalledStack {
 public:
  static constexpr std::uint64_t top = 0x7fff'0000'0000;

  CalledStack(const Architecture& cpu, test::Dice& dice) : cpu_(cpu), dice_(dice) {
    frames.push_back({{.is_outermost = true}, any_code(), 0});
    for (auto left = 1 + dice.below(12); left != 0; --left) call(left == 1);
    std::ranges::reverse(frames);
  }

  std::size_t size() const { return 8 * words_.size(); }

  struct Walk {
    std::vector<std::uint64_t> instructions;
    Cursor::Step end = Cursor::Step::to_caller;
  };

  Walk walk(std::size_t copied, kernel::ByteOrder order) const {
    const auto registers = bytes_of(sampled_registers(), order);
    const auto stack = bytes_of({words_.rbegin(), words_.rend()}, order).substr(0, copied);
    auto cursor =
        Cursor::start(cpu_, cpu_.registers_to_sample,
                      {.user_registers = {PERF_SAMPLE_REGS_ABI_64,
                                          {registers.data(), registers.size() / 8, order}},
                       .user_stack = stack},
                      order)
            .value();
    Walk result;
    while (result.end == Cursor::Step::to_caller) {
      result.instructions.push_back(cursor.instruction());
      result.end = cursor.step(frames.at(result.instructions.size() - 1).rule);
    }
    return result;
  }

  // The frames whose return addresses are in such a copy, and the one after.
  Walk expected_walk(std::size_t copied) const {
    Walk result{.end = Cursor::Step::at_root};
    for (const auto& frame : frames) {
      result.instructions.push_back(frame.code - (result.instructions.empty() ? 0 : 1));
      if (frame.return_slot + 8 > stack_pointer() + copied) {
        result.end = Cursor::Step::beyond_copy;
        break;
      }
    }
    return result;
  }

  struct Frame {
    Rule rule;
    std::uint64_t code;
    std::uint64_t return_slot;  // 0 if that address is not on the stack.
  };
  std::vector<Frame> frames;

 private:
  std::uint64_t any_code() { return 0x40'0000 + 0x1000 * frames.size() + dice_.below(0x800); }
  std::uint64_t stack_pointer() const { return top - size(); }

  void push_locals() {
    for (auto left = dice_.below(6); left != 0; --left) words_.push_back(dice_.word());
  }

  void call(bool is_sampled) {
    const std::uint64_t base = stack_pointer();
    const bool links = cpu_.link_register_mask != 0;
    Frame frame{{.base_register = cpu_.stack_pointer,
                 .return_register = links ? cpu_.link_register : cpu_.program_counter},
                any_code(),
                0};
    auto& rule = frame.rule;
    const auto save = [&](unsigned number, std::uint64_t value) {
      words_.push_back(value);
      rule.registers.push_back({.number = number, .offset = stack_pointer() - base});
    };
    link_ = frames.back().code;
    if (cpu_.signs_return_addresses) link_ |= std::uint64_t{dice_.below(128)} << 48;
    // A leaf may leave its return address in the link register.
    if (!links || !is_sampled || dice_.one_in(2)) {
      save(rule.return_register, std::exchange(link_, dice_.word()));
      frame.return_slot = stack_pointer();
    }
    const auto use_of_frame_pointer = frame.return_slot == 0 ? 0 : dice_.below(3);
    if (use_of_frame_pointer != 0)
      save(cpu_.frame_pointer, std::exchange(frame_pointer_, dice_.word()));
    if (use_of_frame_pointer == 2) {
      frame_pointer_ = stack_pointer();
      rule.base_register = cpu_.frame_pointer;
    }
    push_locals();
    rule.base_offset = base - (use_of_frame_pointer == 2 ? frame_pointer_ : stack_pointer());
    if (dice_.one_in(4)) spell_as_expressions(rule);
    frames.push_back(frame);
  }

  static void spell_as_expressions(Rule& rule) {
    rule.base_expression = {
        {DW_OP_bregx, std::exchange(rule.base_register, 0), std::exchange(rule.base_offset, 0)}};
    for (auto& saved : rule.registers) {
      saved.kind = RegisterRule::Kind::saved_at_expression;
      saved.expression = {{DW_OP_call_frame_cfa},
                          {DW_OP_plus_uconst, std::exchange(saved.offset, 0)}};
    }
  }

  // In the kernel's order, from asm/perf_regs.h.
  std::vector<std::uint64_t> sampled_registers() const {
    const bool is_arm = &cpu_ == &aarch64::architecture();
    std::vector<std::uint64_t> values(is_arm ? 33 : 20, 0xbad);
    values[is_arm ? 29 : 6] = frame_pointer_;
    values[is_arm ? 31 : 7] = stack_pointer();
    values[is_arm ? 32 : 8] = frames.front().code;
    if (is_arm) values[30] = link_;
    return values;
  }

  static std::string bytes_of(std::vector<std::uint64_t> words, kernel::ByteOrder order) {
    for (auto& word : words)
      word = order == kernel::ByteOrder::native ? word : __builtin_bswap64(word);
    return {reinterpret_cast<const char*>(words.data()), 8 * words.size()};
  }

  const Architecture& cpu_;
  test::Dice& dice_;
  std::vector<std::uint64_t> words_;  // From the top down.
  std::uint64_t frame_pointer_ = 0;
  std::uint64_t link_ = 0;
};

class Cursors : public ::testing::TestWithParam<std::string> {
 protected:
  const Architecture& cpu = *find_architecture(GetParam());
};

TEST_P(Cursors, FindEveryFrameInEitherByteOrder) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    test::Dice dice(seed);
    const CalledStack stack(cpu, dice);
    for (const auto order : {kernel::ByteOrder::native, kernel::ByteOrder::swapped}) {
      const auto walk = stack.walk(stack.size(), order);
      ASSERT_EQ(walk.instructions, stack.expected_walk(stack.size()).instructions);
      ASSERT_EQ(walk.end, Cursor::Step::at_root);
    }
  }
}

TEST_P(Cursors, StopWhereACopyOfAnyLengthEnds) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    test::Dice dice(seed);
    const CalledStack stack(cpu, dice);
    for (std::size_t copied = 0; copied < stack.size(); ++copied) {
      const auto walk = stack.walk(copied, kernel::ByteOrder::native);
      const auto expected = stack.expected_walk(copied);
      ASSERT_EQ(walk.instructions, expected.instructions) << copied;
      ASSERT_EQ(walk.end, expected.end) << copied;
    }
  }
}

TEST_P(Cursors, AreLostByARuleThatLeadsDownOrNeedsAnUnknownRegister) {
  test::Dice dice(1);
  CalledStack stack(cpu, dice);
  const RegisterRule returns{
      cpu.program_counter, RegisterRule::Kind::value_of_expression, 0, {{DW_OP_lit9}}};
  auto& rule = stack.frames[0].rule;
  for (const unsigned base : {cpu.stack_pointer, most_registers}) {
    rule = {.base_register = base,
            .base_offset = 0 - std::uint64_t{16},
            .registers = {returns},
            .return_register = cpu.program_counter};
    EXPECT_EQ(stack.walk(0, kernel::ByteOrder::native).end, Cursor::Step::lost);
  }

  // A signal handler's stack may lie anywhere, and its caller was interrupted at that very address.
  rule.base_register = cpu.stack_pointer;
  rule.is_signal_frame = true;
  stack.frames[1].rule.is_outermost = true;
  EXPECT_EQ(stack.walk(0, kernel::ByteOrder::native).instructions,
            (std::vector<std::uint64_t>{stack.frames[0].code, 9}));
}

INSTANTIATE_TEST_SUITE_P(Cpus, Cursors, ::testing::Values("x86_64", "aarch64"),
                         [](const auto& cpu) { return cpu.param; });

}  // namespace
}  // namespace perfhost::unwind
