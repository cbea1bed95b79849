#include "profile/unwind_rules.hpp"

#include "symbols/elf_binary.hpp"

namespace perfhost::profile {

const unwind::Rule* UnwindRules::decode(const Location& location) {
  const auto* binary =
      dynamic_cast<const symbols::ElfBinary*>(catalog_.files[location.file].binary.get());
  if (binary == nullptr) return &fallback_;
  auto& info = by_file_.try_emplace(location.file, binary->files(), architecture_).first->second;
  auto rule = info.rule_at(location.address);
  return rule ? &rules_.emplace_back(std::move(*rule)) : &fallback_;
}

}  // namespace perfhost::profile
