#include "engine/unwind/rule.hpp"

#include <algorithm>

namespace perfhost::unwind {

bool keeps_frame_pointer(const Rule& rule, const Architecture& architecture) {
  const auto slot_of = [&](unsigned number) -> std::optional<std::uint64_t> {
    const auto saved = std::ranges::find(rule.registers, number, &RegisterRule::number);
    if (saved == rule.registers.end() || saved->kind != RegisterRule::Kind::saved_at_offset)
      return {};
    return saved->offset;
  };
  const auto slot = slot_of(architecture.frame_pointer);
  if (!slot || slot_of(rule.return_register) != *slot + architecture.word_size) return false;
  return !architecture.bases_frames_on_frame_pointer ||
         (rule.base_expression.empty() && rule.base_register == architecture.frame_pointer &&
          rule.base_offset + *slot == 0);
}

}  // namespace perfhost::unwind
