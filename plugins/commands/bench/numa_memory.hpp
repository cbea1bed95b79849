// The memory of `numa mem`, and the ways to go through it.
#pragma once

#include <random>

#include "workers.hpp"

namespace perfhost::bench {

struct MemorySettings {
  int huge_pages = 0;  // For them if positive, against them if negative.
  bool starts_random = true;
  bool starts_zeroed = false;
  bool starts_on_cpu0 = false;

  bool reads = true;
  bool writes = true;
  bool alternates = true;
  bool walks_at_random = true;
  bool clears = false;

  void declare(Options& options);
};

class Region {
 public:
  Region(std::size_t bytes, int sharing, const MemorySettings& settings);

  std::span<std::uint64_t> words() const { return words_; }

 private:
  Pages pages_;
  std::span<std::uint64_t> words_;
};

// One of `count` threads that share a region.
struct Share {
  unsigned index = 0;
  unsigned count = 1;
};

// A thread's passes over memory.
class Walker {
 public:
  Walker(const MemorySettings& settings, unsigned seed) : settings_(settings), random_(seed + 1) {}

  // Goes through about as many bytes as there are, and counts them.
  void pass(std::span<std::uint64_t> words, Share share, std::uint64_t loop);
  std::uint64_t bytes() const { return bytes_; }

 private:
  void visit(auto&& words);

  MemorySettings settings_;
  std::minstd_rand random_;
  std::uint64_t bytes_ = 0;
  volatile std::uint64_t sum_ = 0;  // Reads alone must not be optimised away.
};

// Makes this thread's new pages come from the node.
void bind_to_node(int node);

}  // namespace perfhost::bench
