#pragma once

#include <cstring>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "abi/records.hpp"

namespace perfhost::perfdata {

// A window on a stream of records. Room in front takes the start of a record that the previous
// block ended in, so that every record is in one piece.
class Block {
 public:
  static constexpr std::size_t capacity = 256 << 10;

  std::span<char> space() { return {storage_.get() + front_room, capacity}; }
  void fill(std::size_t count) {
    begin_ = front_room;
    end_ = front_room + count;
  }

  std::string_view unread() const { return {storage_.get() + begin_, end_ - begin_}; }
  void consume(std::size_t count) { begin_ += count; }
  void prepend(std::string_view partial_record) {
    begin_ -= partial_record.size();
    partial_record.copy(storage_.get() + begin_, partial_record.size());
  }

 private:
  static constexpr std::size_t front_room = kernel::largest_record_size + 1;

  std::unique_ptr<char[]> storage_ = std::make_unique_for_overwrite<char[]>(front_room + capacity);
  std::size_t begin_ = front_room;
  std::size_t end_ = front_room;
};

// Fresh memory costs a page fault every 4 KiB, which is more than reading it does.
class BlockPool {
 public:
  Block take() {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) return {};
    Block block = std::move(spare_.back());
    spare_.pop_back();
    return block;
  }

  void give(Block block) {
    const std::scoped_lock lock(mutex_);
    spare_.push_back(std::move(block));
  }

 private:
  std::mutex mutex_;
  std::vector<Block> spare_;
};

}  // namespace perfhost::perfdata
