#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "block.hpp"

namespace perfhost::x86 {

// The codes and messages of errors are perf's, since scripts look for them.
inline perfhost_step missing_code(const TracePiece& piece, std::uint64_t ip) {
  return piece.error(5, ip, "Failed to get instruction");
}

// Finds the block at an address. Each is decoded once, wherever its file is mapped.
class CodeReader {
 public:
  // Also for when another thread may have come to run.
  void start(const TracePiece& piece) {
    piece_ = &piece;
    current_ = {};
    recent_.clear();
  }
  void set_time(std::uint64_t ticks) {
    ticks_ = ticks;
    recent_.clear();
  }
  // Until this is called, the file says.
  void set_address_bits(std::uint32_t bits) { address_bits_ = bits; }

  // Null if there is no code.
  Block* block_at(std::uint64_t address) {
    if (!is_current(address) && !move_to(address)) return nullptr;
    const Key key{current_.bytes + (address - current_.start),
                  address_bits_ != 0 ? address_bits_ : current_.address_bits};
    auto& [cached_key, block] = cache_[address % cache_.size()];
    if (cached_key != key) [[unlikely]] {
      block = find_or_decode(key);
      cached_key = key;
    }
    return block;
  }

  // The same, for an address that a block leads to by itself.
  Block* successor(Block& from, bool is_taken, std::uint64_t address) {
    if (!is_current(address)) [[unlikely]] {
      return block_at(address);
    }
    auto*& next = from.successors[is_taken ? 1 : 0];
    if (next == nullptr) [[unlikely]] {
      next = block_at(address);
    }
    return next;
  }

 private:
  using Key = std::pair<const std::uint8_t*, std::uint32_t>;  // The code, and its address bits.

  bool is_current(std::uint64_t address) const {
    return address - current_.start < current_.length;
  }
  bool move_to(std::uint64_t address);
  Block* find_or_decode(Key key);

  const TracePiece* piece_ = nullptr;
  std::uint64_t ticks_ = 0;
  std::uint32_t address_bits_ = 0;
  perfhost_code current_{};
  std::vector<perfhost_code> recent_;  // Asked for at this time.
  std::array<std::pair<Key, Block*>, 2048> cache_{};
  boost::unordered_flat_map<Key, Block*> known_;
  std::deque<Block> blocks_;
};

}  // namespace perfhost::x86
