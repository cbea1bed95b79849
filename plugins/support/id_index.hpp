#pragma once

#include <utility>
#include <vector>

#include "support/ids.hpp"

namespace perfhost {

// Finds the ids of values that are kept elsewhere, by their digests. It is a third of the size of a
// map, and it can be asked to fetch a slot from memory before that is needed.
class IdIndex {
 public:
  void prefetch(std::uint64_t digest) const {
    __builtin_prefetch(&slots_[first_slot(tag_of(digest))]);
  }

  // The first id of that digest for which `is_it` holds, or no_id.
  std::uint32_t find(std::uint64_t digest, const auto& is_it) const {
    const std::uint32_t tag = tag_of(digest);
    for (std::size_t index = first_slot(tag);; index = next_slot(index)) {
      const auto [own_tag, id] = slots_[index];
      if (id == no_id || (own_tag == tag && is_it(id))) return id;
    }
  }

  void add(std::uint64_t digest, std::uint32_t id) {
    if (3 * ++count_ > 2 * slots_.size()) {
      --shift_;
      for (const auto& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.id != no_id) place(slot);
      }
    }
    place({tag_of(digest), id});
  }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t id = no_id;
  };

  static std::uint32_t tag_of(std::uint64_t digest) {
    return static_cast<std::uint32_t>(digest >> 32);
  }
  // Slots lie in the order of their tags, so growing reads and writes memory in order.
  std::size_t first_slot(std::uint32_t tag) const { return tag >> shift_; }
  std::size_t next_slot(std::size_t index) const { return (index + 1) & (slots_.size() - 1); }
  void place(Slot slot) {
    std::size_t index = first_slot(slot.tag);
    while (slots_[index].id != no_id) index = next_slot(index);
    slots_[index] = slot;
  }

  int shift_ = 26;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << (32 - shift_));
  std::size_t count_ = 0;
};

}  // namespace perfhost
