#include "engine/unwind/expression.hpp"

#include <dwarf.h>

namespace perfhost::unwind {
namespace {

using Value = std::optional<std::uint64_t>;

Value offset_from(Value base, std::uint64_t offset) { return base ? Value(*base + offset) : base; }

Value combine(std::uint8_t code, Value first, Value second) {
  if (!first || !second) return std::nullopt;
  const std::uint64_t left = *first;
  const std::uint64_t right = *second;
  const auto order = static_cast<std::int64_t>(left) <=> static_cast<std::int64_t>(right);
  switch (code) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_or:
      return left | right;
    case DW_OP_xor:
      return left ^ right;
    case DW_OP_shl:
      return right < 64 ? left << right : 0;
    case DW_OP_shr:
      return right < 64 ? left >> right : 0;
    case DW_OP_eq:
      return std::is_eq(order);
    case DW_OP_ne:
      return std::is_neq(order);
    case DW_OP_lt:
      return std::is_lt(order);
    case DW_OP_le:
      return std::is_lteq(order);
    case DW_OP_gt:
      return std::is_gt(order);
    case DW_OP_ge:
      return std::is_gteq(order);
    default:
      return std::nullopt;
  }
}

}  // namespace

Value evaluate(std::span<const Operation> expression, const Registers& registers,
               const StackCopy& stack, Value frame_address) {
  std::vector<std::uint64_t> values;
  const auto pop = [&]() -> Value {
    if (values.empty()) return std::nullopt;
    const std::uint64_t top = values.back();
    values.pop_back();
    return top;
  };
  const auto result_of = [&](const Operation& operation) -> Value {
    const auto& [code, first, second] = operation;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) return code - DW_OP_lit0;
    if (code >= DW_OP_const1u && code <= DW_OP_consts) return first;
    if (code >= DW_OP_reg0 && code <= DW_OP_reg31) return registers.get(code - DW_OP_reg0);
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
      return offset_from(registers.get(code - DW_OP_breg0), first);
    }
    switch (code) {
      case DW_OP_call_frame_cfa:
        return frame_address;
      case DW_OP_regx:
        return registers.get(first);
      case DW_OP_bregx:
        return offset_from(registers.get(first), second);
      case DW_OP_plus_uconst:
        return offset_from(pop(), first);
      case DW_OP_dup:
        return values.empty() ? Value() : values.back();
      case DW_OP_deref: {
        const auto address = pop();
        return address ? stack.word_at(*address) : address;
      }
      default: {
        const auto right = pop();
        return combine(code, pop(), right);
      }
    }
  };
  for (const auto& operation : expression) {
    if (operation.code == DW_OP_drop) {
      pop();
    } else if (const auto value = result_of(operation)) {
      values.push_back(*value);
    } else {
      return std::nullopt;
    }
  }
  return pop();
}

}  // namespace perfhost::unwind
