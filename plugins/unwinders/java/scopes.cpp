#include "unwinders/java/scopes.hpp"

#include <algorithm>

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
  // Each safepoint has a map of its references.
  covers_all_code_ =
      nmethod.oop_maps == 0 ||
      marks_.size() > memory.value<std::uint32_t>(nmethod.oop_maps + layout.oop_map_count);
}

const Scopes::Mark* Scopes::first_from(Address address) const {
  const auto mark = std::ranges::lower_bound(marks_, address - code_, {}, &Mark::code_offset);
  return mark != marks_.end() ? &*mark : nullptr;
}

std::optional<Address> Scopes::next_mark(Address from) const {
  const Mark* mark = first_from(from);
  return mark != nullptr ? std::optional(code_ + mark->code_offset) : std::nullopt;
}

Position Scopes::position_at(const Layout& layout, Address mark) const {
  constexpr std::size_t deepest = 1000;
  Position position;
  const Mark* found = first_from(mark);
  for (std::uint32_t offset = found != nullptr ? found->scope_offset : 0; offset != 0;) {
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
