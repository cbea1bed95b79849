#include "frontend/workflows/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdio>

#include "engine/base/executor.hpp"

namespace perfhost::frontend {

ProgressBar::ProgressBar(std::string name, std::uint64_t total_bytes)
    : name_(std::move(name)), total_bytes_(total_bytes) {
  if (isatty(STDERR_FILENO) != 0) {
    thread_ = start_thread([this](const std::stop_token& stop) { draw_until(stop); });
  }
}

std::string ProgressBar::line() const {
  constexpr std::uint64_t width = 24;
  const auto name = name_.substr(name_.rfind('/') + 1, 30);
  const std::uint64_t done = done_bytes_.load(std::memory_order_relaxed);
  if (has_read_all_) return fmt::format("[{:#<{}}] naming and grouping", "", width);
  if (total_bytes_ == 0) return fmt::format("reading {}: {} MB", name, done >> 20);
  const std::uint64_t percent = std::min<std::uint64_t>(100, done * 100 / total_bytes_);
  return fmt::format("[{:{}}] {:3}% reading {}", std::string(percent * width / 100, '#'), width,
                     percent, name);
}

void ProgressBar::draw_until(const std::stop_token& stop) const {
  using std::chrono::milliseconds;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  const auto stops_within = [&](milliseconds time) {
    return sleeper.wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
  };
  if (stops_within(milliseconds(1000))) return;
  do {
    std::fprintf(stderr, "\r%s\x1b[K", line().c_str());
  } while (!stops_within(milliseconds(100)));
  std::fputs("\r\x1b[K", stderr);
}

}  // namespace perfhost::frontend
