#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "engine/base/ids.hpp"

namespace perfhost::model {

struct Mapping {
  std::uint64_t end = 0;
  std::uint64_t bias = 0;  // Added to an address, gives the location's address.
  FileId file = unknown_file;
  bool may_be_generated = false;  // It has no file, or one in memory.
  // AddressSpace::map sets these.
  std::uint64_t start = 0;
  std::uint64_t length = 0;  // As it was mapped, before any part was replaced.
};

// What is mapped where in one process, or in the kernel. A copy costs nothing: it shares all that
// neither changes afterwards, and may be read on another thread meanwhile.
class AddressSpace {
 public:
  // Like mmap, replaces what it overlaps and keeps the parts around. One of no file only unmaps.
  void map(std::uint64_t start, Mapping mapping);
  void unmap(std::uint64_t start, std::uint64_t end);

  // A result lives until this space changes.
  const Mapping* find(std::uint64_t address) const {
    const auto* below = last_from(address);
    return below != nullptr && address < below->end ? below : nullptr;
  }
  const Mapping* last_from(std::uint64_t address) const;  // The last that starts there or lower.

  std::uint64_t last_start() const {
    const auto* last = last_from(UINT64_MAX);
    return last != nullptr ? last->start : 0;
  }

  void for_each(const std::function<void(const Mapping&)>& visit) const;  // By address.

 private:
  struct Node;

  std::shared_ptr<Node> root_;
};

}  // namespace perfhost::model
