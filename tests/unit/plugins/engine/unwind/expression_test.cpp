#include "engine/unwind/expression.hpp"

#include <dwarf.h>
#include <gtest/gtest.h>

#include "support/dice.hpp"

namespace perfhost::unwind {
namespace {

class Expressions : public ::testing::Test {
 protected:
  Expressions() { registers.set(3, in_register); }

  std::optional<std::uint64_t> value_of(const Expression& expression) const {
    return evaluate(expression, registers, {{0x100, memory}}, frame);
  }

  // These two append a random expression, and return what it is worth.
  static std::uint64_t add_leaf(Expression& to, test::Dice& dice) {
    const std::uint64_t number = dice.word() >> dice.below(64);
    const std::vector<std::pair<Expression, std::uint64_t>> leaves = {
        {{{static_cast<std::uint8_t>(DW_OP_lit0 + number % 32)}}, number % 32},
        {{{DW_OP_constu, number}}, number},
        {{{DW_OP_consts, 0 - number}}, 0 - number},
        {{{DW_OP_reg3}}, in_register},
        {{{DW_OP_breg3, number}}, in_register + number},
        {{{DW_OP_bregx, 3, number}}, in_register + number},
        {{{DW_OP_call_frame_cfa}, {DW_OP_plus_uconst, number}}, frame + number},
        {{{DW_OP_constu, 0x108}, {DW_OP_deref}}, 0x6262626262626262},
        {{{DW_OP_lit5}, {DW_OP_dup}, {DW_OP_lit1}, {DW_OP_drop}, {DW_OP_mul}}, 25}};
    const auto& [operations, value] = leaves[dice.below(leaves.size())];
    to.insert(to.end(), operations.begin(), operations.end());
    return value;
  }

  static std::uint64_t add_tree(Expression& to, test::Dice& dice, unsigned depth) {
    if (depth == 0) return add_leaf(to, dice);
    const auto left = add_tree(to, dice, depth - 1);
    const auto right = add_tree(to, dice, dice.below(depth));
    const bool is_less = static_cast<std::int64_t>(left) < static_cast<std::int64_t>(right);
    const std::vector<std::pair<std::uint8_t, std::uint64_t>> results = {
        {DW_OP_plus, left + right},
        {DW_OP_minus, left - right},
        {DW_OP_mul, left * right},
        {DW_OP_and, left & right},
        {DW_OP_or, left | right},
        {DW_OP_xor, left ^ right},
        {DW_OP_shl, right > 63 ? 0 : left << right},
        {DW_OP_shr, right > 63 ? 0 : left >> right},
        {DW_OP_eq, left == right},
        {DW_OP_ne, left != right},
        {DW_OP_lt, is_less},
        {DW_OP_ge, !is_less},
        {DW_OP_le, is_less || left == right},
        {DW_OP_gt, !is_less && left != right}};
    const auto [code, value] = results[dice.below(results.size())];
    to.push_back({code});
    return value;
  }

  static constexpr std::uint64_t in_register = 0x7000;
  static constexpr std::uint64_t frame = 0x9000;
  static constexpr std::string_view memory = "aaaaaaaabbbbbbbb";
  Registers registers;
};

TEST_F(Expressions, EqualTheTreesThatTheyCameFrom) {
  test::Dice dice(1);
  for (int round = 0; round < 1000; ++round) {
    Expression expression;
    const auto value = add_tree(expression, dice, dice.below(4));
    ASSERT_EQ(value_of(expression), value) << "round " << round;
  }
}

TEST_F(Expressions, HaveNoValueIfAnInputIsMissing) {
  const std::vector<Expression> all = {{},
                                       {{DW_OP_dup}},
                                       {{DW_OP_drop}},
                                       {{DW_OP_deref}},
                                       {{DW_OP_plus_uconst, 1}},
                                       {{DW_OP_lit1}, {DW_OP_plus}},
                                       {{DW_OP_breg4}},
                                       {{DW_OP_regx, UINT64_MAX}},
                                       {{DW_OP_constu, 0xff}, {DW_OP_deref}},
                                       {{DW_OP_constu, 0x109}, {DW_OP_deref}},
                                       {{DW_OP_lit1}, {DW_OP_lit1}, {DW_OP_bra}}};
  for (std::size_t index = 0; index < all.size(); ++index)
    EXPECT_EQ(value_of(all[index]), std::nullopt) << index;
}

}  // namespace
}  // namespace perfhost::unwind
