#pragma once

#include <atomic>
#include <vector>

#include "engine/base/ids.hpp"

namespace perfhost::sources {

// The stacks of call chains that were met lately, which all threads share without a lock. A 64-bit
// digest stands for a chain: about one new chain in 10^14 is taken for another.
class ChainCache {
 public:
  explicit ChainCache(bool is_used) : entries_(is_used ? 1 << slot_bits : 0) {}

  void release() { entries_ = std::vector<Entry>(); }  // After its last use.

  void prefetch(std::uint64_t digest) const { __builtin_prefetch(&entries_[slot_of(digest)]); }

  // no_id if it is not there.
  StackId find(std::uint64_t digest) const {
    const auto& entry = entries_[slot_of(digest)];
    const StackId stack(entry.stack.load(std::memory_order_relaxed));
    return entry.seal.load(std::memory_order_relaxed) == seal_of(digest, stack) ? stack
                                                                                : StackId::none();
  }

  void add(std::uint64_t digest, StackId stack) {
    auto& entry = entries_[slot_of(digest)];
    entry.stack.store(stack, std::memory_order_relaxed);
    entry.seal.store(seal_of(digest, stack), std::memory_order_relaxed);
  }

 private:
  static constexpr int slot_bits = 17;

  // The seal covers the stack too, so an entry that is half written matches nothing.
  struct Entry {
    std::atomic<std::uint64_t> seal = 0;
    std::atomic<std::uint32_t> stack = no_id;
  };

  static std::size_t slot_of(std::uint64_t digest) { return digest >> (64 - slot_bits); }
  static std::uint64_t seal_of(std::uint64_t digest, StackId stack) {
    return digest ^ stack * golden_ratio;
  }

  std::vector<Entry> entries_;
};

}  // namespace perfhost::sources
