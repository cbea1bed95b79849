#include "engine/unwind/binary_rules.hpp"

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
  return tables_.rule_at(is_return ? offset - 1 : offset);
}

std::optional<bool> BinaryRules::follows_call(std::uint64_t offset) {
  const auto last_byte = tables_.address_of(offset - 1);
  if (code() == nullptr) return std::nullopt;
  return last_byte && code()->call_before(*last_byte + 1);
}

}  // namespace perfhost::unwind
