#pragma once

#include <deque>
#include <map>

#include "engine/query/grouping/sort_key.hpp"
#include "engine/query/grouping/tuples.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::grouping {

// The sort keys of one report. Their values make two tuples: a sample's context comes from the
// keys on all but its code, and a location's place from the others. A row is one of each.
class KeySet {
 public:
  KeySet(const std::vector<KeyProvider>& providers, query::Recording& recording);

  std::size_t size() const { return keys_.size(); }
  SortKey& operator[](std::size_t key) { return keys_[key]; }
  std::size_t index_of(const KeyProvider& provider) const;

  // Lets the recording sum samples as it reads, if the keys allow. They must outlive the reading.
  void allow_sums();

  // One a sample. Valid until the next call.
  std::span<const TupleId> contexts_of(const model::Batch& batch);
  std::vector<TupleId> places_of(std::span<const LocationId> locations);

  // One key's own value for each sample.
  std::vector<std::uint64_t> values_of(std::size_t key, const model::Batch& batch);

  std::uint64_t value(std::size_t key, TupleId context, TupleId place) const;

 private:
  void add_new_threads(const model::Batch& batch);
  std::vector<std::uint64_t> member_tuples(const model::Batch& batch);
  std::uint32_t id_for(std::uint32_t dependency, LocationId location);
  void extend(std::span<TupleId> tuples, const std::vector<std::uint64_t>& values);

  query::Recording& recording_;

  std::deque<SortKey> keys_;
  std::vector<std::size_t> context_keys_;  // Those on threads, then the rest.
  std::vector<std::size_t> place_keys_;
  // By event. The values of its members, and then the event, make a tuple that ends the context.
  std::map<std::uint32_t, std::vector<std::size_t>> member_keys_;
  Tuples tuples_;
  std::vector<TupleId> thread_tuples_;
  std::vector<TupleId> contexts_;
};

}  // namespace perfhost::grouping
