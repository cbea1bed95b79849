#include "engine/unwind/jump_table.hpp"

#include <algorithm>
#include <cstdlib>

namespace perfhost::unwind {
namespace {

std::uint64_t count_entries(std::uint64_t table, unsigned size,
                            std::optional<std::uint64_t> last_index, const References* references) {
  constexpr std::uint64_t fewest = 3;  // For fewer, compilers compare.
  constexpr std::uint64_t most = 2048;
  if (references == nullptr) return fewest;
  const std::uint64_t room = std::min((references->next_target(table) - table) / size, most);
  // What follows a table of words soon gives an address outside the code. Any byte gives one in it.
  return size < 4 && last_index ? std::min(room, std::max(*last_index + 1, fewest)) : room;
}

}  // namespace

std::vector<std::uint64_t> targets_of_jump(const MachineCode& code,
                                           const SymbolicValue& destination,
                                           std::optional<std::uint64_t> last_index,
                                           References* references) {
  const std::uint64_t mask = code.architecture.word_size == 8 ? UINT64_MAX : UINT32_MAX;
  const auto base = static_cast<std::uint64_t>(destination.offset);
  if (destination.kind == SymbolicValue::Kind::number) return {base & mask};
  if (destination.kind != SymbolicValue::Kind::entry || destination.inner == 0) return {};
  const auto table = static_cast<std::uint32_t>(destination.inner);
  const auto size = static_cast<unsigned>(std::abs(destination.entry_size));
  const std::uint64_t sign = destination.entry_size < 0 ? std::uint64_t{1} << (8 * size - 1) : 0;
  const std::uint64_t count = count_entries(table, size, last_index, references);

  std::vector<std::uint64_t> targets;
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto entry = code.image.number_at(table + index * size, size);
    if (!entry) break;
    const std::uint64_t target = (base + (((*entry ^ sign) - sign) << destination.shift)) & mask;
    if (!code.image.is_code(target)) break;
    targets.push_back(target);
  }
  std::ranges::sort(targets);
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  // Clang points a case that cannot happen at the end of the function.
  if (references != nullptr)
    std::erase_if(targets, [&](auto target) { return references->leads_to_function(target); });
  return targets;
}

}  // namespace perfhost::unwind
