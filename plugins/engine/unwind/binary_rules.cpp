#include "engine/unwind/binary_rules.hpp"

#include <stdexcept>

namespace perfhost::unwind {

BinaryRules::BinaryRules(symbols::LocatedFiles files, const Architecture& architecture)
    : tables_(std::move(files), architecture) {}

const MachineCode* BinaryRules::code() {
  const auto* file = tables_.file();
  if (!image_ && file != nullptr && file->header().e_machine == architecture().machine) {
    image_.emplace(*file);
    if (const auto* set = find_instruction_set(architecture()))
      code_.emplace(MachineCode{*image_, architecture(), *set});
  }
  return code_ ? &*code_ : nullptr;
}

std::optional<Rule> BinaryRules::rule_at(std::uint64_t offset, bool is_return) {
  const std::uint64_t back = is_return ? 1 : 0;
  std::uint64_t row_start = 0;
  auto in_table = tables_.rule_at(offset - back, &row_start);
  if (in_table && !CodeRules::is_doubtful(*in_table, is_return, architecture())) return in_table;
  const auto address = tables_.address_of(offset - back);
  if (!address || code() == nullptr) return in_table;
  auto& rules = code_rules_ ? *code_rules_ : code_rules_.emplace(*code());
  try {
    if (in_table) return rules.check(*in_table, row_start, *address + back, is_return);
    return rules.rule_at(*address + back, is_return);
  } catch (const std::runtime_error&) {
    return in_table;  // Without Zydis, stacks are cut where the tables end, and say so.
  }
}

std::optional<bool> BinaryRules::follows_call(std::uint64_t offset) try {
  const auto last_byte = tables_.address_of(offset - 1);
  if (code() == nullptr) return std::nullopt;
  return last_byte && code()->call_before(*last_byte + 1);
} catch (const std::runtime_error&) {
  return std::nullopt;
}

}  // namespace perfhost::unwind
