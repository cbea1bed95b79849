#include "engine/perfdata/block_source.hpp"

#include <poll.h>

#include <algorithm>

#include "engine/base/executor.hpp"

namespace perfhost::perfdata {
namespace {

constexpr std::size_t longest_start = 64 << 20;

}  // namespace

BlockSource::BlockSource(const Input& input, BlockWorks& works, std::uint64_t begin,
                         std::uint64_t end)
    : input_(input), works_(works), position_(begin), end_(end) {
  if (input.keeps_trace && !input.seekable) start_.emplace();
}

BlockSource::~BlockSource() {
  for (auto& [block, done] : pending_) works_.executor.settle(done);
}

// A short file takes few blocks and threads, since the depth grows as it is read.
void BlockSource::read_ahead() {
  depth_ = std::min(depth_ + 1, 8 + 2 * works_.executor.lanes());
  while (pending_.size() < depth_ && position_ < end_) {
    const std::size_t size = std::min<std::uint64_t>(Block::capacity, end_ - position_);
    auto& pending = pending_.emplace_back(works_.pool.take());
    pending.done =
        works_.executor.submit([this, &block = pending.block, size, position = position_] {
          block.fill(input_.file.read_at(block.space().first(size), position));
          works_.scan(block, position);
        });
    position_ += size;
  }
}

std::optional<Block> BlockSource::next() {
  // A read from a pipe may never return, and so is no job for a thread that must end.
  if (!input_.seekable) return read_stream();
  if (has_ended_) return std::nullopt;
  read_ahead();
  if (pending_.empty()) return std::nullopt;
  works_.executor.wait(pending_.front().done);
  Block block = std::move(pending_.front().block);
  pending_.pop_front();
  has_ended_ = block.unread().size() < Block::capacity;
  return block.unread().empty() ? std::nullopt : std::optional(std::move(block));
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

std::optional<Block> BlockSource::read_stream() {
  Block block = works_.pool.take();
  const auto space =
      block.space().first(std::min<std::uint64_t>(Block::capacity, end_ - position_));
  const std::size_t count =
      reads_whole_blocks_ ? input_.file.read(space) : input_.file.read_some(space);
  if (count == 0) return std::nullopt;
  position_ += count;
  block.fill(count);
  if (start_ && start_->append(block.unread()).size() > longest_start) start_.reset();
  return block;
}

}  // namespace perfhost::perfdata
