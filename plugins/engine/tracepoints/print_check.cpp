#include "engine/tracepoints/print_check.hpp"

#include <event-parse.h>

#include <cstdlib>

namespace perfhost::tracepoints {
namespace {

using Number = std::uint64_t;

Number apply(std::string_view sign, Number left, Number right) {
  if (sign == "+") return left + right;
  if (sign == "-") return left - right;
  if (sign == "*") return left * right;
  if (sign == "&") return left & right;
  if (sign == "|") return left | right;
  if (sign == "^") return left ^ right;
  if (sign == "~") return ~right;
  if (sign == "<<") return left << right % 64;
  if (sign == ">>") return left >> right % 64;
  return (sign == "!" && right == 0) || (sign == "&&" && left != 0 && right != 0) ||
         (sign == "||" && (left | right) != 0) || (sign == "==" && left == right) ||
         (sign == "!=" && left != right) || (sign == "<" && left < right) ||
         (sign == "<=" && left <= right) || (sign == ">" && left > right) ||
         (sign == ">=" && left >= right);
}

// Works out the arguments of a format as libtraceevent will, but reads only what is there.
class DryRun {
 public:
  DryRun(const Tracepoint& tracepoint, std::string_view payload)
      : tracepoint_(tracepoint), payload_(payload) {}

  bool passes(const tep_print_fmt& print) {
    const auto* argument = print.args;
    bool in_conversion = false;
    for (const char letter : std::string_view(print.format)) {
      if (argument == nullptr) break;
      if (letter == '%') in_conversion = !in_conversion;
      if (!in_conversion ||
          std::string_view("%#-+ .0123456789hlLzZ").find(letter) != std::string_view::npos)
        continue;
      const Number value = evaluate(argument);
      in_conversion = letter == '*';
      if (in_conversion) require(value <= widest_conversion);
      argument = argument->next;
    }
    return is_safe_;
  }

 private:
  void require(bool condition) { is_safe_ = is_safe_ && condition; }

  const Field* field_of(const tep_print_arg* argument) const {
    while (argument != nullptr && argument->type == TEP_PRINT_TYPE)
      argument = argument->typecast.item;
    if (argument == nullptr) return nullptr;
    if (argument->type == TEP_PRINT_FIELD) return tracepoint_.find(argument->field.name);
    const bool is_dynamic =
        argument->type == TEP_PRINT_DYNAMIC_ARRAY || argument->type == TEP_PRINT_DYNAMIC_ARRAY_LEN;
    return is_dynamic ? tracepoint_.find(argument->dynarray.field->name) : nullptr;
  }

  void require_room(const tep_print_arg* array, Number count, Number element_size) {
    const auto* field = field_of(array);
    const auto bytes = field != nullptr ? field->bytes_in(payload_) : std::nullopt;
    if (!bytes) return;  // libtraceevent prints nothing of what is no field.
    const auto room = static_cast<Number>(payload_.data() + payload_.size() - bytes->data());
    require(count <= room && element_size <= 8 && count * element_size <= room);
  }

  Number operate(const tep_print_arg_op& operation) {
    const std::string_view sign = operation.op;
    const Number left = evaluate(operation.left);
    if (sign == "?" && operation.right != nullptr && operation.right->type == TEP_PRINT_OP)
      return evaluate(left != 0 ? operation.right->op.left : operation.right->op.right);
    const Number right = evaluate(operation.right);
    if (sign == "/" || sign == "%") {
      require(right != 0);
      return right == 0 ? 0 : sign == "/" ? left / right : left % right;
    }
    if (sign != "[") return apply(sign, left, right);
    const auto* array = field_of(operation.left);
    require_room(operation.left, right, array != nullptr ? array->element_size() : 0);
    return array != nullptr ? array->element(array->value_in(payload_), right) : 0;
  }

  Number evaluate(const tep_print_arg* argument) {
    switch (argument != nullptr ? argument->type : TEP_PRINT_NULL) {
      case TEP_PRINT_ATOM:
        return std::strtoull(argument->atom.atom, nullptr, 0);
      case TEP_PRINT_FIELD:
      case TEP_PRINT_DYNAMIC_ARRAY_LEN: {
        const auto* field = field_of(argument);
        const auto value = field != nullptr ? field->value_in(payload_) : Value{};
        return argument->type == TEP_PRINT_FIELD ? value.integer : value.bytes.size();
      }
      case TEP_PRINT_TYPE:
        return evaluate(argument->typecast.item);
      case TEP_PRINT_OP:
        return operate(argument->op);
      case TEP_PRINT_FLAGS:
        return evaluate(argument->flags.field);
      case TEP_PRINT_SYMBOL:
        return evaluate(argument->symbol.field);
      case TEP_PRINT_HEX:
      case TEP_PRINT_HEX_STR:
        require_room(argument->hex.field, evaluate(argument->hex.size), 1);
        return 0;
      case TEP_PRINT_INT_ARRAY:
        require_room(argument->int_array.field, evaluate(argument->int_array.count),
                     evaluate(argument->int_array.el_size));
        return 0;
      default:
        return 0;
    }
  }

  const Tracepoint& tracepoint_;
  std::string_view payload_;
  bool is_safe_ = true;
};

}  // namespace

bool is_safe_to_print(const Tracepoint& tracepoint, std::string_view payload) {
  if (!tracepoint.is_whole(payload)) return false;
  const auto& event = tracepoint.parsed();
  // Of a format that it could not parse, it prints the bare fields.
  if ((static_cast<unsigned>(event.flags) & TEP_EVENT_FL_FAILED) != 0) return true;
  return event.print_fmt.format != nullptr && DryRun(tracepoint, payload).passes(event.print_fmt);
}

}  // namespace perfhost::tracepoints
