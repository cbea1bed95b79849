#include "code_reader.hpp"

namespace perfhost::x86 {

bool CodeReader::move_to(std::uint64_t address) {
  constexpr std::size_t most_recent = 16;
  for (const auto& code : recent_) {
    if (address - code.start >= code.length) continue;
    current_ = code;
    return true;
  }
  current_ = piece_->code(ticks_, address);
  if (!is_current(address)) return false;
  if (recent_.size() == most_recent) recent_.clear();
  recent_.push_back(current_);
  return true;
}

Block* CodeReader::find_or_decode(Key key) {
  const auto [entry, is_new] = known_.try_emplace(key, nullptr);
  if (!is_new) return entry->second;
  if (auto block = decode_block({key.first, current_.bytes + current_.length}, key.second)) {
    entry->second = &blocks_.emplace_back(std::move(*block));
  }
  return entry->second;
}

}  // namespace perfhost::x86
