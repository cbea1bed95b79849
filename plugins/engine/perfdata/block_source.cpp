#include "engine/perfdata/block_source.hpp"

#include <poll.h>

#include <algorithm>

#include "engine/base/executor.hpp"

namespace perfhost::perfdata {
namespace {

constexpr std::size_t blocks_ahead = 6;
constexpr std::size_t longest_start = 64 << 20;

}  // namespace

BlockSource::BlockSource(const Input& input, BlockPool& pool, std::uint64_t begin,
                         std::uint64_t end)
    : input_(input), pool_(pool), position_(begin), end_(end) {
  if (input.keeps_trace && !input.seekable) start_.emplace();
  // A read from a pipe may never return, and its thread could then not be joined.
  if (input.seekable) thread_ = start_thread([this](const auto& stop) { read_ahead(stop); });
}

std::optional<Block> BlockSource::next() {
  if (!thread_.joinable()) return read_block();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !ready_.empty() || finished_; });
  if (ready_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return std::nullopt;
  }
  Block block = std::move(ready_.front());
  ready_.pop_front();
  if (ready_.size() <= blocks_ahead / 2) changed_.notify_all();
  return block;
}

bool BlockSource::await(std::chrono::nanoseconds& patience) const {
  using namespace std::chrono;
  if (patience <= 0ns) return false;
  const auto start = steady_clock::now();
  pollfd stream{input_.file.get(), POLLIN, 0};
  const auto limit = std::min<std::int64_t>(ceil<milliseconds>(patience).count(), INT32_MAX);
  const bool is_ready = poll(&stream, 1, static_cast<int>(limit)) != 0;
  patience -= steady_clock::now() - start;
  return is_ready;
}

std::optional<Block> BlockSource::read_block() {
  Block block = pool_.take();
  const auto space =
      block.space().first(std::min<std::uint64_t>(Block::capacity, end_ - position_));
  const std::size_t count = input_.seekable       ? input_.file.read_at(space, position_)
                            : reads_whole_blocks_ ? input_.file.read(space)
                                                  : input_.file.read_some(space);
  if (count == 0) return std::nullopt;
  position_ += count;
  block.fill(count);
  if (start_ && start_->append(block.unread()).size() > longest_start) start_.reset();
  return block;
}

void BlockSource::read_ahead(const std::stop_token& stop) {
  try {
    while (auto block = read_block()) {
      std::unique_lock lock(mutex_);
      ready_.push_back(std::move(*block));
      changed_.notify_all();
      changed_.wait(lock, stop, [this] { return ready_.size() < blocks_ahead; });
      if (stop.stop_requested()) break;
    }
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  finished_ = true;
  changed_.notify_all();
}

}  // namespace perfhost::perfdata
