#include "unwinders/node/positions.hpp"

#include <algorithm>

namespace perfhost::node {
namespace {

std::uint64_t take_number(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return number;
}

// 0 if it makes no sense.
std::size_t size_of_first(std::string_view bytecode, std::string_view sizes) {
  const std::size_t count = sizes.size() / 3;
  if (bytecode.empty()) return 0;
  // The first four are prefixes that widen the operands: twice, four times, and so for a debugger.
  const auto first = static_cast<std::uint8_t>(bytecode[0]);
  const std::size_t prefix = first < 4 && bytecode.size() > 1 ? 1 : 0;
  const auto opcode = static_cast<std::uint8_t>(bytecode[prefix]);
  if (opcode >= count) return 0;
  return prefix + static_cast<std::uint8_t>(sizes[prefix * (1 + first % 2U) * count + opcode]);
}

}  // namespace

Position Position::of(std::uint64_t bits) {
  const bool is_in_script = (bits & 1) == 0;
  return {.offset = is_in_script ? static_cast<int>(bits >> 1 & 0x3fffffff) - 1 : -1,
          .inlining = static_cast<int>(bits >> 31 & 0xffff) - 1};
}

OffsetTable OffsetTable::of_positions(std::string_view encoded, bool marks_breakable) {
  OffsetTable table;
  for (Entry entry{-1, 0}; !encoded.empty(); table.entries_.push_back(entry)) {
    entry.start += static_cast<std::uint32_t>(take_number(encoded)) >> (marks_breakable ? 2 : 1);
    const std::uint64_t zigzag = take_number(encoded);
    entry.value += (zigzag >> 1) ^ (0 - (zigzag & 1));
  }
  return table;
}

OffsetTable OffsetTable::of_baseline(std::string_view encoded, std::string_view bytecode,
                                     std::string_view bytecode_sizes) {
  OffsetTable table;
  // It holds the length of the prologue, and then that of each bytecode's instructions.
  Entry entry{static_cast<std::uint32_t>(take_number(encoded)), 0};
  while (!encoded.empty() && entry.value < bytecode.size()) {
    const std::size_t size = size_of_first(bytecode.substr(entry.value), bytecode_sizes);
    if (size == 0) return {};
    table.entries_.push_back(entry);
    entry.start += static_cast<std::uint32_t>(take_number(encoded));
    entry.value += size;
  }
  return table;
}

std::optional<std::uint64_t> OffsetTable::at(std::int64_t offset) const {
  const auto after = std::ranges::upper_bound(entries_, offset, {}, &Entry::start);
  if (after == entries_.begin()) return std::nullopt;
  return std::prev(after)->value;
}

}  // namespace perfhost::node
