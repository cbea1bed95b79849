#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "abi/records.hpp"
#include "engine/base/executor.hpp"
#include "engine/perfdata/stretch.hpp"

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
    stretches_.clear();
  }

  // Any thread may do this once it is filled, to spare the reader that work.
  void scan_ahead(std::uint64_t position, const EventIndex& events, kernel::ByteOrder order) {
    stretches_ = find_stretches(unread(), position, events, order);
    std::ranges::reverse(stretches_);
  }
  // The first of those that is not behind the reader, or null.
  const Stretch* next_stretch() {
    while (!stretches_.empty() && stretches_.back().bytes < unread().data()) stretches_.pop_back();
    return stretches_.empty() ? nullptr : &stretches_.back();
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
  std::vector<Stretch> stretches_;  // The first last.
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

  void clear() {
    const std::scoped_lock lock(mutex_);
    spare_.clear();
  }

  void give(Block block) {
    const std::scoped_lock lock(mutex_);
    spare_.push_back(std::move(block));
  }

 private:
  std::mutex mutex_;
  std::vector<Block> spare_;
};

// What the jobs that fill blocks ahead of a reader share.
struct BlockWorks {
  void scan(Block& block, std::uint64_t position) const {
    if (events) block.scan_ahead(position, *events, order);
  }

  Executor& executor;
  kernel::ByteOrder order;
  std::optional<EventIndex> events = {};  // Nothing in a format that tells them as it goes.
  BlockPool pool = {};
};

}  // namespace perfhost::perfdata
