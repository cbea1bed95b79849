// Ids that are hashes of content, so that machines agree on them without asking each other. Stores
// keep them, so how they are made must never change.
#pragma once

#include <cstdint>
#include <perfhost/stored_profile.hpp>
#include <string_view>
#include <vector>

namespace perfhost {

class ContentHash {
 public:
  // The last step of SplitMix64, in which each bit changes all the others.
  ContentHash& add(std::uint64_t number) {
    value_ = (value_ ^ number) + 0x9e3779b97f4a7c15;
    value_ = (value_ ^ value_ >> 30) * 0xbf58476d1ce4e5b9;
    value_ = (value_ ^ value_ >> 27) * 0x94d049bb133111eb;
    value_ ^= value_ >> 31;
    return *this;
  }
  ContentHash& add(std::string_view text);

  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

std::uint64_t content_id(const StoredFrame& frame);
std::uint64_t content_id(const Series& series);

// Of its times and sums, in whatever order those are. Its own id plays no part.
std::uint64_t content_id(const Window& window);

// The id of each frame, stack and series of a profile, by its index.
struct ContentIds {
  explicit ContentIds(const StoredProfile& profile);

  std::vector<std::uint64_t> frames;
  std::vector<std::uint64_t> stacks;
  std::vector<std::uint64_t> series;
};

}  // namespace perfhost
