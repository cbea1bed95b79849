#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <optional>
#include <thread>
#include <utility>

#include "engine/perfdata/block.hpp"
#include "engine/perfdata/input.hpp"

namespace perfhost::perfdata {

// Reads a range of the input in blocks. A file is read ahead on another thread. It is copied
// rather than mapped, so memory stays flat and a file that shrinks cannot crash us.
class BlockSource {
 public:
  BlockSource(const Input& input, BlockPool& pool, std::uint64_t begin, std::uint64_t end);

  // Nothing at the end.
  std::optional<Block> next();

  // Whether `next` would return at once. It waits for that, and takes the time from `patience`.
  bool await(std::chrono::nanoseconds& patience) const;
  // From now on a block of a stream is not handed over until it is full.
  void read_whole_blocks() { reads_whole_blocks_ = true; }

  // All that has been read of a stream that keeps its trace. Only the first call has it.
  std::optional<std::string> take_start() { return std::exchange(start_, std::nullopt); }

 private:
  std::optional<Block> read_block();
  void read_ahead(const std::stop_token& stop);

  const Input& input_;
  BlockPool& pool_;
  std::uint64_t position_;
  std::uint64_t end_;
  std::optional<std::string> start_;
  bool reads_whole_blocks_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Block> ready_;
  bool finished_ = false;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace perfhost::perfdata
