#include "engine/unwind/eh_frame.hpp"

#include <gtest/gtest.h>

#include "support/eh_frame_bytes.hpp"

namespace perfhost::unwind {
namespace {

TEST(EhFrames, GiveTheRuleOfEachAddressWhereverTheyLie) {
  for (const auto* cpu : {&x86_64::architecture(), &x86::architecture()}) {
    const std::uint64_t section = cpu->word_size == 8 ? 0x7f12'3456'7000 : 0xf712'3000;
    const std::uint64_t code = section - 16;
    EhFrame frames(test::eh_frame_of_code_before(*cpu), section, *cpu);
    EXPECT_FALSE(frames.rule_at(code - 1));
    EXPECT_FALSE(frames.rule_at(code + 16));
    for (const auto& [offset, size] : {std::pair(3U, cpu->word_size), std::pair(4U, 48U)}) {
      const auto rule = frames.rule_at(code + offset).value();
      EXPECT_EQ(rule.base_register, cpu->stack_pointer);
      EXPECT_EQ(rule.base_offset, size);
      EXPECT_EQ(rule.return_register, cpu->program_counter);
      EXPECT_EQ(rule.registers.at(0).offset + cpu->word_size, 0);
    }
  }
}

TEST(EhFrames, HaveNoRulesIfCutShort) {
  const auto& cpu = x86_64::architecture();
  const auto bytes = test::eh_frame_of_code_before(cpu);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(EhFrame(bytes.substr(0, size), 0x1010, cpu).rule_at(0x1004)) << size;
}

}  // namespace
}  // namespace perfhost::unwind
