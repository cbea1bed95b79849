#include "unwinders/java/scopes.hpp"

#include <algorithm>
#include <set>

#include "unwinders/java/compressed_stream.hpp"

namespace perfhost::java {

Scopes::Scopes(const Memory& memory, const Layout& layout, const Blob& blob)
    : code_(blob.code.begin) {
  const auto bytes_of = [&](Range range) { return memory.bytes(range.begin, range.size()); };
  const auto& nmethod = blob.nmethod;
  const auto table = bytes_of(nmethod.pc_descs);
  const auto& at = layout.pc_desc;
  for (std::uint64_t entry = 0; table.size() - entry >= at.size; entry += at.size) {
    const Mark mark{field<std::uint32_t>(table, entry + at.pc),
                    field<std::uint32_t>(table, entry + at.scope)};
    // The table starts and ends with entries that have no scope.
    if (mark.scope_offset != 0) marks_.push_back(mark);
  }
  if (marks_.empty()) return;
  require(std::ranges::is_sorted(marks_, {}, &Mark::code_offset));
  scopes_ = bytes_of(nmethod.scopes);
  metadata_ = bytes_of(nmethod.metadata);
  keep_safepoints(memory, layout, nmethod.oop_maps);
}

// -XX:+DebugNonSafepoints adds marks, which C2 gets wrong in the loops that it unrolls. Only a
// safepoint also has a map of references.
void Scopes::keep_safepoints(const Memory& memory, const Layout& layout, Address oop_maps) {
  const auto& at = layout.oop_maps;
  const std::uint64_t count = oop_maps != 0 ? memory.value<std::uint32_t>(oop_maps + at.count) : 0;
  if (count >= marks_.size()) return;
  const auto pairs = memory.bytes(oop_maps + at.size, count * at.pair_size);
  std::set<std::uint32_t> safepoints;
  for (std::uint64_t index = 0; index < count; ++index)
    safepoints.insert(field<std::uint32_t>(pairs, index * at.pair_size + at.pair_pc));
  std::erase_if(marks_, [&](const Mark& mark) { return !safepoints.contains(mark.code_offset); });
}

const Scopes::Mark* Scopes::find(Address address) const {
  const auto mark = std::ranges::lower_bound(marks_, address - code_, {}, &Mark::code_offset);
  return mark != marks_.end() && mark->code_offset == address - code_ ? &*mark : nullptr;
}

Position Scopes::position_at(const Layout& layout, Address mark) const {
  constexpr std::size_t deepest = 1000;
  Position position;
  const Mark* found = find(mark);
  require(found != nullptr);
  for (std::uint32_t offset = found->scope_offset; offset != 0;) {
    require(position.size() < deepest);
    CompressedStream stream(layout, scopes_, offset);
    offset = stream.number();
    // Both count from 1. A method's entry comes before its first bytecode.
    const std::uint64_t method = stream.number() - 1;
    const std::uint32_t index = std::max(stream.number(), 1U) - 1;
    position.push_back({field<Address>(metadata_, 8 * method), index});
  }
  std::ranges::reverse(position);
  return position;
}

}  // namespace perfhost::java
