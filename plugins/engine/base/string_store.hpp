#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <string_view>

namespace perfhost {

// Keeps many strings in place for its own life, packed tightly. Each is followed by a NUL.
class StringStore {
 public:
  std::string_view keep(std::string_view text) {
    if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() <= text.size()) {
      chunks_.emplace_back().reserve(std::max(text.size() + 1, chunk_size));
    }
    auto& chunk = chunks_.back();
    const std::size_t start = chunk.size();
    chunk.append(text).push_back('\0');
    return {chunk.data() + start, text.size()};
  }

 private:
  static constexpr std::size_t chunk_size = 64 << 10;
  std::deque<std::string> chunks_;
};

}  // namespace perfhost
