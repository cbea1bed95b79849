#include "engine/unwind/rule_codec.hpp"

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

namespace perfhost::unwind {
namespace {

// The stored order of a rule's numbers, for both directions. `list` stands for a length.
void for_each_number(auto& rule, auto number, auto list) {
  const auto expression = [&](auto& operations) {
    list(operations);
    for (auto& operation : operations) {
      number(operation.code);
      number(operation.first);
      number(operation.second);
    }
  };
  number(rule.base_register);
  number(rule.base_offset);
  expression(rule.base_expression);
  number(rule.return_register);
  number(rule.is_outermost);
  number(rule.is_signal_frame);
  number(rule.keeps_frame_pointer);
  list(rule.registers);
  for (auto& saved : rule.registers) {
    number(saved.number);
    number(saved.kind);
    number(saved.offset);
    expression(saved.expression);
  }
}

}  // namespace

std::string encode_rule(const Rule& rule) {
  std::string bytes;
  const auto number = [&](auto value) {
    protozero::add_varint_to_buffer(&bytes, static_cast<std::uint64_t>(value));
  };
  for_each_number(rule, number, [&](const auto& items) { number(items.size()); });
  // Version 1.0 ends here, and reads no further.
  if (rule.is_inferred || rule.outermost_if_zero) number(rule.is_inferred);
  if (rule.outermost_if_zero) number(*rule.outermost_if_zero);
  return bytes;
}

std::optional<Rule> decode_rule(std::string_view bytes) try {
  const char* next = bytes.data();
  const char* const end = next + bytes.size();
  Rule rule;
  for_each_number(
      rule,
      [&]<typename Value>(Value& value) {
        value = static_cast<Value>(protozero::decode_varint(&next, end));
      },
      [&](auto& items) {
        const std::uint64_t count = protozero::decode_varint(&next, end);
        if (count > static_cast<std::size_t>(end - next))
          throw protozero::end_of_buffer_exception();
        items.resize(count);
      });
  if (next != end) rule.is_inferred = protozero::decode_varint(&next, end) != 0;
  if (next != end) rule.outermost_if_zero = protozero::decode_varint(&next, end);
  return rule;
} catch (const protozero::exception&) {
  return std::nullopt;
}

}  // namespace perfhost::unwind
