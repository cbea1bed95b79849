#pragma once

#include <cstdint>
#include <vector>

#include "support/id_index.hpp"

namespace perfhost::grouping {

using TupleId = std::uint32_t;

// Numbers distinct sequences of key values, so that any number of keys compare as one integer.
class Tuples {
 public:
  static constexpr TupleId empty = 0;

  TupleId extend(TupleId prefix, std::uint64_t value) {
    const Link link{prefix, value};
    // Most values are ids that occur with one prefix, and an array finds those without a hash.
    if (value >= by_value_.size() && value < 4 * links_.size() + 4096)
      by_value_.resize(2 * value + 1);
    auto* first = value < by_value_.size() ? &by_value_[value] : nullptr;
    if (first != nullptr && *first != empty && links_[*first] == link) return *first;
    const std::uint64_t digest = digest_with(digest_with(prefix, 0), value);
    const TupleId known = others_.find(digest, [&](TupleId id) { return links_[id] == link; });
    if (known != no_id) return known;
    const auto id = static_cast<TupleId>(links_.size());
    links_.push_back(link);
    if (first != nullptr && *first == empty) return *first = id;
    others_.add(digest, id);
    return id;
  }

  // 0 is the last value, 1 the one before it, and so on.
  std::uint64_t value_from_end(TupleId tuple, std::size_t distance) const {
    for (; distance != 0; --distance) tuple = links_[tuple].first;
    return links_[tuple].second;
  }

 private:
  using Link = std::pair<TupleId, std::uint64_t>;
  std::vector<Link> links_{Link{}};
  std::vector<TupleId> by_value_;
  IdIndex others_;
};

}  // namespace perfhost::grouping
