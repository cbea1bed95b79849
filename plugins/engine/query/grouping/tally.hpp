#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>
#include <vector>

#include "engine/query/grouping/tuples.hpp"
#include "engine/model/batch.hpp"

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

// Marks on an event's number, which keep some of its samples apart at no cost to the others.
constexpr std::uint32_t event_mask = 0xffff;
constexpr std::uint32_t rejected_mark = 1 << 16;
constexpr std::uint32_t rejected_code_mark = 1 << 17;  // Its callers may still pass the filter.
constexpr int mode_mark_shift = 18;

// Sums of weights for each distinct combination of four ids, in the order first seen.
class Tally {
 public:
  struct Key {
    std::uint32_t event;  // Above its 16 bits, it may carry marks.
    TupleId context;
    std::uint32_t leaf;
    profile::StackId stack;

    bool operator==(const Key&) const = default;
    friend std::size_t hash_value(const Key& key) {
      return profile::pack(key.stack, key.leaf) +
             profile::pack(key.event, key.context) * profile::golden_ratio;
    }
  };

  struct Entry {
    Key key;
    Weight weight;
  };

  // Returns the index of the key's entry.
  std::uint32_t add(Key key, Weight weight) {
    const auto [slot, is_new] =
        indexes_.try_emplace(key, static_cast<std::uint32_t>(entries_.size()));
    if (is_new) entries_.push_back({key, {}});
    entries_[slot->second].weight += weight;
    return slot->second;
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  boost::unordered_flat_map<Key, std::uint32_t> indexes_;
  std::vector<Entry> entries_;
};

// The first sums over every sample. Most stacks, or locations where there is no stack, occur in
// one context alone, so an array holds the first that each has and a Tally the others.
class SampleSums {
 public:
  void add(const profile::Batch& batch, std::span<const std::uint32_t> events,
           std::span<const TupleId> contexts) {
    for (std::uint32_t row = 0; row < batch.count; ++row) {
      __builtin_prefetch(&slot(batch, row), 1);
    }
    for (std::uint32_t row = 0; row < batch.count; ++row) {
      const Tally::Key key{events[row], contexts[row], batch.location[row], batch.stack[row]};
      auto& entry = slot(batch, row);
      if (entry.weight.samples == 0) entry.key = key;
      if (entry.key == key) [[likely]] {
        entry.weight += {batch.period[row], 1};
      } else {
        others_.add(key, {batch.period[row], 1});
      }
    }
  }

  void add(const Tally::Key& key, const Weight& weight) { others_.add(key, weight); }

  void for_each(auto visit) const {
    for (const auto* entries : {&by_location_, &by_stack_, &others_.entries()}) {
      for (const auto& [key, weight] : *entries) {
        if (weight.samples != 0) visit(key, weight);
      }
    }
  }

 private:
  Tally::Entry& slot(const profile::Batch& batch, std::uint32_t row) {
    const bool has_stack = batch.stack[row] != profile::no_stack;
    auto& entries = has_stack ? by_stack_ : by_location_;
    const std::size_t id = has_stack ? batch.stack[row] : batch.location[row];
    if (id >= entries.size()) [[unlikely]] {
      entries.resize(id + 1024);
    }
    return entries[id];
  }

  std::vector<Tally::Entry> by_location_;
  std::vector<Tally::Entry> by_stack_;
  Tally others_;
};

}  // namespace perfhost::grouping
