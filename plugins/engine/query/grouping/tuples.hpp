#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

namespace perfhost::grouping {

using TupleId = std::uint32_t;

// Numbers distinct sequences of key values, so that any number of keys compare as one integer.
class Tuples {
 public:
  static constexpr TupleId empty = 0;

  TupleId extend(TupleId prefix, std::uint64_t value) {
    const auto [entry, is_new] =
        ids_.try_emplace({prefix, value}, static_cast<TupleId>(links_.size()));
    if (is_new) links_.push_back(entry->first);
    return entry->second;
  }

  // 0 is the last value, 1 the one before it, and so on.
  std::uint64_t value_from_end(TupleId tuple, std::size_t distance) const {
    for (; distance != 0; --distance) tuple = links_[tuple].first;
    return links_[tuple].second;
  }

 private:
  using Link = std::pair<TupleId, std::uint64_t>;
  std::vector<Link> links_{Link{}};
  boost::unordered_flat_map<Link, TupleId> ids_;
};

}  // namespace perfhost::grouping
