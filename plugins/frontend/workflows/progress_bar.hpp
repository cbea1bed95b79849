#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>

#include "engine/query/recording.hpp"

namespace perfhost::frontend {

// Appears on standard error, if that is a terminal, once the work has taken a second.
// It is erased on destruction.
class ProgressBar final : public query::Progress {
 public:
  // A total of 0 means unknown.
  ProgressBar(std::string name, std::uint64_t total_bytes);

  void set_done(std::uint64_t bytes) override {
    done_bytes_.store(bytes, std::memory_order_relaxed);
  }
  void finish_reading() override { has_read_all_ = true; }

 private:
  void draw_until(const std::stop_token& stop) const;
  std::string line() const;

  std::string name_;
  std::uint64_t total_bytes_;
  std::atomic<std::uint64_t> done_bytes_ = 0;
  std::atomic<bool> has_read_all_ = false;
  std::jthread thread_;
};

}  // namespace perfhost::frontend
