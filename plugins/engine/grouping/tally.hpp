#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>
#include <vector>

#include "grouping/tuples.hpp"
#include "profile/batch.hpp"

namespace perfhost::grouping {

struct Weight {
  std::uint64_t period = 0;
  std::uint64_t samples = 0;

  Weight& operator+=(const Weight& other) {
    period += other.period;
    samples += other.samples;
    return *this;
  }
};

// Sums of weights for each distinct combination of four ids, in the order first seen.
class Tally {
 public:
  struct Key {
    std::uint32_t event;
    TupleId context;
    std::uint32_t leaf;
    profile::StackId stack;

    bool operator==(const Key&) const = default;
    friend std::size_t hash_value(const Key& key) {
      return profile::pack(key.stack, key.leaf) +
             profile::pack(key.event, key.context) * 0x9e3779b97f4a7c15;
    }
  };

  struct Entry {
    Key key;
    Weight weight;
  };

  // Returns the index of the key's entry.
  std::uint32_t add(const Key& key, const Weight& weight) {
    const auto [slot, is_new] =
        indexes_.try_emplace(key, static_cast<std::uint32_t>(entries_.size()));
    if (is_new) entries_.push_back({key, {}});
    entries_[slot->second].weight += weight;
    return slot->second;
  }

  void add(const profile::Batch& batch, std::span<const TupleId> contexts) {
    for (std::uint32_t row = 0; row < batch.count; ++row) {
      add({batch.event[row], contexts[row], batch.location[row], batch.stack[row]},
          {batch.period[row], 1});
    }
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  boost::unordered_flat_map<Key, std::uint32_t> indexes_;
  std::vector<Entry> entries_;
};

}  // namespace perfhost::grouping
