#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace perfhost::symbols {

// Address ranges that may nest or overlap, each of which stands for an item.
class RangeIndex {
 public:
  struct Range {
    std::uint64_t start;
    std::uint64_t end;
    std::uint32_t item;
    std::uint32_t earlier = none;  // The nearest one before it that reaches its start.
  };

  void add(std::uint64_t start, std::uint64_t end, std::uint32_t item) {
    ranges_.push_back({start, end, item});
  }

  // Call once, after the last add.
  void seal() {
    std::ranges::stable_sort(ranges_, {}, &Range::start);
    for (std::uint32_t index = 1; index < ranges_.size(); ++index) {
      ranges_[index].earlier = reaching(index - 1, ranges_[index].start);
    }
  }

  const std::vector<Range>& all() const { return ranges_; }

  // These go through the ranges that hold the address, and give null after the last. The later
  // start comes first, and of equals the one added later: the innermost, where they nest.
  const Range* first_at(std::uint64_t address) const {
    const auto after = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
    return at(reaching(static_cast<std::uint32_t>(after - ranges_.begin()) - 1, address));
  }
  const Range* next_at(std::uint64_t address, const Range& range) const {
    return at(reaching(range.earlier, address));
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  std::uint32_t reaching(std::uint32_t index, std::uint64_t address) const {
    while (index != none && ranges_[index].end <= address) index = ranges_[index].earlier;
    return index;
  }
  const Range* at(std::uint32_t index) const { return index != none ? &ranges_[index] : nullptr; }

  std::vector<Range> ranges_;
};

}  // namespace perfhost::symbols
