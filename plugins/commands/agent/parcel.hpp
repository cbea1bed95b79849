#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "engine/symbols/store/held_files.hpp"

namespace perfhost::agent {

// What the thread that drains the buffers hands to the one that sums.
struct Parcel {
  struct WindowEnd {
    std::uint64_t start;  // These three are dates.
    std::uint64_t end;
    std::uint64_t next_start;  // 0 after the last.
    std::uint64_t time;        // Of the end, by the clock of the records.
  };

  std::string records;  // In time order.
  std::string jit_log;
  // If it is set, a generation starts here, and the records tell of all that is running.
  std::shared_ptr<const symbols::HeldFiles> held_files;
  std::optional<WindowEnd> window_end;  // It follows the records.

  std::size_t size() const { return sizeof(Parcel) + records.size() + jit_log.size(); }
};

// When it is full, the kernel's buffers are left to fill, and the kernel counts what is lost.
class ParcelQueue {
 public:
  void push(Parcel parcel) {
    constexpr std::size_t most_bytes = 16 << 20;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return bytes_ < most_bytes || is_closed_; });
    if (is_closed_) return;
    bytes_ += parcel.size();
    parcels_.push_back(std::move(parcel));
    changed_.notify_all();
  }

  // Nothing once it is closed and empty.
  std::optional<Parcel> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !parcels_.empty() || is_closed_; });
    if (parcels_.empty()) return std::nullopt;
    auto parcel = std::move(parcels_.front());
    parcels_.pop_front();
    bytes_ -= parcel.size();
    changed_.notify_all();
    return parcel;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

  bool is_closed() const {
    const std::scoped_lock lock(mutex_);
    return is_closed_;
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Parcel> parcels_;
  std::size_t bytes_ = 0;
  bool is_closed_ = false;
};

}  // namespace perfhost::agent
