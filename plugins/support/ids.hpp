#pragma once

#include <cstdint>
#include <vector>

namespace perfhost {

constexpr std::uint32_t no_id = UINT32_MAX;

// Multiplying by this spreads a number over all 64 bits.
constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

inline std::uint64_t pack(std::uint32_t high, std::uint32_t low) {
  return std::uint64_t{high} << 32 | low;
}

// Adds a number to a digest, whose highest bits are the best.
inline std::uint64_t digest_with(std::uint64_t digest, std::uint64_t number) {
  digest = (digest ^ number) * golden_ratio;
  return digest ^ digest >> 32;
}

// A value for each of the profile's dense ids, which starts as `absent`.
template <typename Value>
class ById {
 public:
  explicit ById(Value absent = {}) : absent_(std::move(absent)) {}

  // The reference lasts until a higher id is asked for.
  Value& operator[](std::uint32_t id) {
    if (id >= values_.size()) [[unlikely]] {
      values_.resize(std::size_t{id} + 1024, absent_);
    }
    return values_[id];
  }

  const std::vector<Value>& values() const { return values_; }

 private:
  Value absent_;
  std::vector<Value> values_;
};

// Works out a number for each id once.
class Memo {
 public:
  std::uint32_t get(std::uint32_t id, const auto& work_out) {
    if (const std::uint32_t known = values_[id]; known != no_id) return known;
    const auto value = static_cast<std::uint32_t>(work_out());
    return values_[id] = value;
  }

 private:
  ById<std::uint32_t> values_{no_id};
};

}  // namespace perfhost
