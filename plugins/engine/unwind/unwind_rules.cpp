#include "engine/unwind/unwind_rules.hpp"

#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/store/embedded_symbols.hpp"
#include "engine/unwind/rule_codec.hpp"

namespace perfhost::unwind {

std::optional<Rule> UnwindRules::decode(const model::Location& location, FileRules& known) const {
  const auto& file = catalog_.files[location.file];
  const auto* place = file.embedded != nullptr ? file.embedded->find(location.address) : nullptr;
  if (auto stored = place != nullptr ? decode_rule(place->rule) : std::nullopt) return stored;
  const auto* binary = dynamic_cast<const symbols::ElfBinary*>(file.binary.get());
  if (binary == nullptr) return std::nullopt;
  auto& info = known.info ? *known.info : known.info.emplace(binary->files(), architecture_);
  return info.rule_at(location.address);
}

const Rule& UnwindRules::at(const model::Location& location) {
  std::unique_lock lock(mutex_);
  auto& known = by_file_[location.file];
  lock.unlock();
  const std::scoped_lock file_lock(known.mutex);
  auto& rule = known.by_address[location.address];
  if (rule != nullptr) return *rule;
  auto decoded = decode(location, known);
  rule = decoded ? &known.rules.try_emplace(encode_rule(*decoded), *decoded).first->second
                 : &fallback_;
  return *rule;
}

}  // namespace perfhost::unwind
