#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <utility>

#include "engine/perfdata/block.hpp"
#include "engine/perfdata/input.hpp"

namespace perfhost::perfdata {

// Reads a range of the input in blocks. A file is read ahead on all threads. It is copied
// rather than mapped, so memory stays flat and a file that shrinks cannot crash us.
class BlockSource {
 public:
  BlockSource(const Input& input, BlockWorks& works, std::uint64_t begin, std::uint64_t end);
  ~BlockSource();

  // Nothing at the end.
  std::optional<Block> next();

  // Whether `next` would return at once. It waits for that, and takes the time from `patience`.
  bool await(std::chrono::nanoseconds& patience) const;
  // From now on a block of a stream is not handed over until it is full.
  void read_whole_blocks() { reads_whole_blocks_ = true; }

  // All that has been read of a stream that keeps its trace. Only the first call has it.
  std::optional<std::string> take_start() { return std::exchange(start_, std::nullopt); }

 private:
  struct Pending {
    Block block;
    std::future<void> done;
  };

  std::optional<Block> read_stream();
  void read_ahead();

  const Input& input_;
  BlockWorks& works_;
  std::uint64_t position_;  // Of what is to be read next.
  std::uint64_t end_;
  std::optional<std::string> start_;
  bool reads_whole_blocks_ = false;
  std::deque<Pending> pending_;
  std::size_t depth_ = 0;
  bool has_ended_ = false;
};

}  // namespace perfhost::perfdata
