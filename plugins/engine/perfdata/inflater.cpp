#include "engine/perfdata/inflater.hpp"

#include "engine/perfdata/format.hpp"

namespace perfhost::perfdata {

namespace {

constexpr std::size_t blocks_ahead = 24;

}  // namespace

Inflater::~Inflater() {
  std::unique_lock lock(mutex_);
  has_stopped_ = true;
  auto job = std::move(latest_job_);
  lock.unlock();
  works_.executor.settle(job);
  for (auto& output : outputs_) works_.executor.settle(output.scanned);
}

// False at anything that the reader may take another way, which then goes on by itself.
bool Inflater::feed_next() {
  while (position_ < end_) {
    record_.resize(kernel::record_header_size);
    if (input_.file.read_at(record_, position_) != record_.size()) return false;
    const kernel::Record header(record_.data(), works_.order);
    const std::uint32_t type = header.type();
    const std::size_t size = header.size();
    if (size < record_.size() || type == auxtrace_record || type == tracing_data_record)
      return false;
    position_ += size;
    if (type != compressed_record && type != compressed2_record) continue;
    record_.resize(size);
    if (input_.file.read_at(record_, position_ - size) != size) return false;
    decompressor_.feed({record_.data(), works_.order});
    return true;
  }
  return false;
}

// Each job makes one block and starts the next, so that no thread is held for long.
void Inflater::inflate_ahead() {
  try {
    const bool has_more = decompressor_.has_output() || feed_next();
    Block block = works_.pool.take();
    if (has_more) decompressor_.fill(block);
    const std::uint64_t position = std::exchange(inflated_, inflated_ + block.unread().size());
    const std::scoped_lock lock(mutex_);
    if (has_more) {
      auto& output = outputs_.emplace_back(std::move(block), !decompressor_.has_output());
      output.scanned = works_.executor.submit(
          [this, &output, position] { works_.scan(output.block, position); });
    }
    has_stopped_ = has_stopped_ || !has_more;
    is_running_ = false;
    resume();
  } catch (const std::exception&) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    has_stopped_ = true;
    is_running_ = false;
  }
}

void Inflater::resume() {
  if (is_running_ || has_stopped_ || outputs_.size() >= blocks_ahead) return;
  latest_job_ = works_.executor.submit([this] { inflate_ahead(); }, Executor::Place::first);
  is_running_ = true;
}

// False if the jobs have stopped before another.
bool Inflater::await_output() {
  for (;;) {
    std::unique_lock lock(mutex_);
    resume();
    if (!outputs_.empty()) return true;
    if (failure_) std::rethrow_exception(failure_);
    if (!is_running_) return false;
    auto job = std::move(latest_job_);
    lock.unlock();
    works_.executor.settle(job);
  }
}

void Inflater::feed(kernel::Record record, std::uint64_t position) {
  if (!std::exchange(has_started_, true) && input_.seekable) {
    is_ahead_ = true;
    position_ = position;
  }
  is_ahead_ = is_ahead_ && await_output();
  awaits_ahead_ = is_ahead_;
  if (!is_ahead_) decompressor_.feed(record);
}

Block Inflater::take() {
  if (!is_ahead_) {
    Block block = works_.pool.take();
    decompressor_.fill(block);
    return block;
  }
  await_output();
  std::unique_lock lock(mutex_);
  auto& output = outputs_.front();
  lock.unlock();
  works_.executor.wait(output.scanned);
  awaits_ahead_ = !output.ends_record;
  Block block = std::move(output.block);
  lock.lock();
  outputs_.pop_front();
  resume();
  return block;
}

}  // namespace perfhost::perfdata
