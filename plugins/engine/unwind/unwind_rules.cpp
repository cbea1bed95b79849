#include "engine/unwind/unwind_rules.hpp"

#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/store/embedded_symbols.hpp"
#include "engine/unwind/binary_rules.hpp"
#include "engine/unwind/rule_codec.hpp"

namespace perfhost::unwind {

UnwindRules::UnwindRules(const model::Catalog& catalog, const Architecture& architecture)
    : catalog_(catalog),
      architecture_(architecture),
      fallback_(frame_pointer_rule(architecture)),
      compatible_fallback_(frame_pointer_rule(
          architecture.compatible != nullptr ? *architecture.compatible : architecture)) {}

UnwindRules::~UnwindRules() = default;

UnwindRules::FileRules& UnwindRules::rules_of(FileId file) {
  const std::scoped_lock lock(mutex_);
  return by_file_[file];
}

BinaryRules* UnwindRules::binary_of(FileId file, FileRules& known) const {
  if (known.binary != nullptr) return known.binary.get();
  if (const auto* elf = dynamic_cast<const symbols::ElfBinary*>(catalog_.files[file].binary.get()))
    known.binary = std::make_unique<BinaryRules>(elf->files(), architecture_);
  return known.binary.get();
}

std::optional<Rule> UnwindRules::decode(const model::Location& location, FileRules& known) const {
  const auto& file = catalog_.files[location.file];
  const auto stored_at = [&](std::uint64_t address) {
    const auto* place = file.embedded != nullptr ? file.embedded->find(address) : nullptr;
    return place != nullptr ? decode_rule(place->rule) : std::nullopt;
  };
  if (auto stored = stored_at(location.instruction())) return stored;
  // A stack has these by their first byte.
  if (auto stored = location.is_return ? stored_at(location.address) : std::nullopt;
      stored && (stored->is_signal_frame || stored->is_outermost))
    return stored;
  auto* binary = binary_of(location.file, known);
  return binary != nullptr ? binary->rule_at(location.address, location.is_return) : std::nullopt;
}

const Rule& UnwindRules::at(const model::Location& location) {
  auto& known = rules_of(location.file);
  const std::scoped_lock lock(known.mutex);
  auto& rule = (location.is_return ? known.by_return_address : known.by_address)[location.address];
  if (rule != nullptr) return *rule;
  if (const auto decoded = decode(location, known)) {
    rule = &known.rules.try_emplace(encode_rule(*decoded), *decoded).first->second;
  } else {
    const bool is_compatible = known.binary && &known.binary->architecture() != &architecture_;
    rule = is_compatible ? &compatible_fallback_ : &fallback_;
  }
  return *rule;
}

std::optional<bool> UnwindRules::follows_call(const model::Location& location) {
  auto& known = rules_of(location.file);
  const std::scoped_lock lock(known.mutex);
  auto* binary = binary_of(location.file, known);
  return binary != nullptr ? binary->follows_call(location.address) : std::nullopt;
}

}  // namespace perfhost::unwind
