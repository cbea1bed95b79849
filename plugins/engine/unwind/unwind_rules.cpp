#include "engine/unwind/unwind_rules.hpp"

#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/store/embedded_symbols.hpp"
#include "engine/unwind/rule_codec.hpp"

namespace perfhost::unwind {

const Rule* UnwindRules::decode(const model::Location& location) {
  const auto& file = catalog_.files[location.file];
  const auto* place = file.embedded != nullptr ? file.embedded->find(location.address) : nullptr;
  if (auto stored = place != nullptr ? decode_rule(place->rule) : std::nullopt) {
    return &rules_.emplace_back(std::move(*stored));
  }
  const auto* binary = dynamic_cast<const symbols::ElfBinary*>(file.binary.get());
  if (binary == nullptr) return &fallback_;
  auto& info = by_file_.try_emplace(location.file, binary->files(), architecture_).first->second;
  auto rule = info.rule_at(location.address);
  return rule ? &rules_.emplace_back(std::move(*rule)) : &fallback_;
}

}  // namespace perfhost::unwind
