#include "engine/unwind/rule_codec.hpp"

#include <gtest/gtest.h>

#include "support/dice.hpp"

namespace perfhost::unwind {
namespace {

Expression any_operations(test::Dice& dice) {
  Expression expression(dice.below(3));
  for (auto& each : expression)
    each = {static_cast<std::uint8_t>(dice.word()), dice.word(), dice.below(300)};
  return expression;
}

// Guesses are never stored.
Rule any_rule(test::Dice& dice) {
  Rule rule{.base_register = dice.below(most_registers),
            .base_offset = dice.word() >> dice.below(64),
            .base_expression = any_operations(dice),
            .return_register = dice.below(most_registers),
            .is_outermost = dice.one_in(2),
            .is_signal_frame = dice.one_in(2),
            .keeps_frame_pointer = dice.one_in(2)};
  rule.registers.resize(dice.below(5));
  for (auto& each : rule.registers)
    each = {dice.below(most_registers), static_cast<RegisterRule::Kind>(dice.below(3)), dice.word(),
            any_operations(dice)};
  return rule;
}

std::vector<std::uint64_t> fields_of(const Rule& rule) {
  std::vector<std::uint64_t> fields{
      rule.base_register,   rule.base_offset,         rule.return_register, rule.is_outermost,
      rule.is_signal_frame, rule.keeps_frame_pointer, rule.is_guess};
  const auto add = [&](const Expression& expression) {
    fields.push_back(expression.size());
    for (const auto& each : expression)
      fields.insert(fields.end(), {each.code, each.first, each.second});
  };
  add(rule.base_expression);
  for (const auto& each : rule.registers) {
    fields.insert(fields.end(), {each.number, static_cast<std::uint64_t>(each.kind), each.offset});
    add(each.expression);
  }
  return fields;
}

TEST(RuleCodec, GivesBackWhatItWasGiven) {
  test::Dice dice(1);
  for (int round = 0; round < 300; ++round) {
    const auto rule = any_rule(dice);
    ASSERT_EQ(fields_of(decode_rule(encode_rule(rule)).value()), fields_of(rule));
  }
}

TEST(RuleCodec, PutsWhatVersionOneLacksAfterAllThatItReads) {
  test::Dice dice(3);
  auto rule = any_rule(dice);
  const auto released_form = encode_rule(rule);
  rule.is_inferred = true;
  rule.outermost_if_zero = 0;
  EXPECT_TRUE(encode_rule(rule).starts_with(released_form));
  const auto decoded = decode_rule(encode_rule(rule)).value();
  EXPECT_TRUE(decoded.is_inferred);
  EXPECT_EQ(decoded.outermost_if_zero, 0U);
  EXPECT_FALSE(decode_rule(released_form).value().outermost_if_zero);
}

TEST(RuleCodec, RefusesBytesThatAreCutShort) {
  test::Dice dice(2);
  for (int round = 0; round < 20; ++round) {
    const auto bytes = encode_rule(any_rule(dice));
    for (std::size_t size = 0; size < bytes.size(); ++size)
      ASSERT_FALSE(decode_rule(bytes.substr(0, size))) << size;
  }
}

TEST(RuleCodec, RefusesALengthThatTheBytesCannotHold) {
  EXPECT_FALSE(decode_rule("\x07\x08\xff\xff\xff\xff\xff\xff\x7f"));
}

}  // namespace
}  // namespace perfhost::unwind
