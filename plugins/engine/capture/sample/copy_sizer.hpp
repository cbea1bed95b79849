#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

namespace perfhost::capture {

// Finds how much of a stack to copy where its end is not known, from what unwinding has needed. It
// grows at the first cut, and shrinks late: a large copy costs time, but a small one costs stacks.
class CopySizer {
 public:
  // What some samples needed.
  struct Demand {
    std::uint64_t samples = 0;
    std::uint64_t most_bytes = 0;
  };

  // The sizes rise, and `first` is one of them.
  CopySizer(std::vector<std::uint32_t> sizes, std::uint32_t first)
      : sizes_(std::move(sizes)), size_(first) {}

  void note(const Demand& demand);  // For any thread.
  // `has_lost` tells that a buffer has overflowed since the last call.
  std::uint32_t choose(bool has_lost);

 private:
  std::uint32_t smallest_for(std::uint64_t bytes) const;

  std::mutex mutex_;
  std::vector<std::uint32_t> sizes_;
  std::uint32_t size_;
  Demand demand_;
  std::uint64_t samples_to_see_ = 8000;
};

}  // namespace perfhost::capture
