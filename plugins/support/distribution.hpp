#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>

namespace perfhost {

// Percentiles of any number of values, in bounded memory. Each is within 0.4% of the true one.
class Distribution {
 public:
  void add(std::uint64_t value) {
    const auto dropped = std::bit_width(value >> significant_bits);
    auto& bin = bins_[value >> dropped << dropped];
    ++bin.count;
    bin.sum += value;
    ++count_;
    largest_ = std::max(largest_, value);
  }

  std::uint64_t count() const { return count_; }
  std::uint64_t largest() const { return largest_; }

  // The least value that this share of them does not exceed. 0 if there are none.
  std::uint64_t percentile(std::uint64_t percent) const {
    const std::uint64_t rank = (count_ * percent + 99) / 100;
    if (rank == count_) return largest_;
    std::uint64_t seen = 0;
    for (const auto& [least, bin] : bins_) {
      seen += bin.count;
      if (seen >= rank) return bin.sum / bin.count;
    }
    return largest_;
  }

  // How many are at least `first`, and below `end`. It is exact for powers of two.
  std::uint64_t count_between(std::uint64_t first, std::uint64_t end) const {
    std::uint64_t count = 0;
    for (auto bin = bins_.lower_bound(first); bin != bins_.end() && bin->first < end; ++bin)
      count += bin->second.count;
    return count;
  }

 private:
  static constexpr int significant_bits = 9;

  struct Bin {
    std::uint64_t count = 0;
    std::uint64_t sum = 0;
  };

  std::map<std::uint64_t, Bin> bins_;
  std::uint64_t count_ = 0;
  std::uint64_t largest_ = 0;
};

}  // namespace perfhost
