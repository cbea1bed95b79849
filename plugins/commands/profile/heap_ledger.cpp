#include "heap_ledger.hpp"

#include <algorithm>
#include <cmath>

namespace perfhost::profiling {
namespace {

// The live bytes, as the samples give them.
class Estimate {
 public:
  void change(const Ledger::Block& block, double sign) {
    const auto size = static_cast<double>(block.size);
    const auto weight = static_cast<double>(block.weight);
    seen_ += sign * size;
    total_ += sign * weight;
    variance_ += sign * weight * (weight - size);
  }

  double lower_bound() const {
    return std::max(seen_, total_ - 3 * std::sqrt(std::max(variance_, 0.0)));
  }

 private:
  double seen_ = 0;
  double total_ = 0;
  double variance_ = 0;
};

}  // namespace

std::uint32_t Ledger::start_program(std::int32_t pid, std::string_view name) {
  programs_.push_back({std::string(name)});
  return running_[pid] = static_cast<std::uint32_t>(programs_.size() - 1);
}

std::uint32_t Ledger::program_of(std::int32_t pid) {
  const auto found = running_.find(pid);
  return found != running_.end() ? found->second : start_program(pid, {});
}

void Ledger::play(kernel::Record record, std::uint64_t time) {
  if (record.type() == PERF_RECORD_COMM && (record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0) {
    const auto exec = kernel::NameRecord::parse(record);
    auto& earlier = programs_[program_of(exec.pid)];
    earlier.is_replaced = true;
    earlier.end = time;
    start_program(exec.pid, exec.name);
  } else if (record.type() == PERF_RECORD_FORK) {
    if (const auto task = kernel::TaskRecord::parse(record); task.pid == task.tid)
      start_program(task.pid, {});
  } else if (record.type() == PERF_RECORD_EXIT) {
    const auto task = kernel::TaskRecord::parse(record);
    auto& program = programs_[program_of(task.pid)];
    program.has_left |= task.pid == task.tid;
    if (program.has_left) program.end = time;
  }
}

void Ledger::allocate(const kernel::SampleHead& call, std::uint64_t address, Block block) {
  free(call, address);  // If one is still there, its end was missed.
  block.allocated = call.time;
  block.tid = call.tid;
  block.program = program_of(call.pid);
  if (address != 0) by_address_[{block.program, address}] = blocks_.size();
  blocks_.push_back(block);
}

void Ledger::free(const kernel::SampleHead& call, std::uint64_t address) {
  last_freed_.erase(call.tid);
  const auto found = by_address_.find({program_of(call.pid), address});
  if (found == by_address_.end() || blocks_[found->second].freed != never) return;
  blocks_[found->second].freed = call.time;
  last_freed_[call.tid] = found->second;
}

void Ledger::undo_last_free(std::int32_t tid) {
  if (const auto found = last_freed_.find(tid); found != last_freed_.end())
    blocks_[found->second].freed = never;
}

std::uint64_t Ledger::end_of(const Block& block) const {
  return std::max(block.allocated, std::min(block.freed, programs_[block.program].end));
}

// The highest estimate would be at some moment when a small block that stands for many happens to
// live. So the peak is where the lower bound is highest.
std::uint64_t Ledger::time_of_peak() const {
  std::vector<std::pair<std::uint64_t, const Block*>> ends;
  ends.reserve(blocks_.size());
  for (const auto& block : blocks_) ends.emplace_back(end_of(block), &block);
  std::ranges::sort(ends);

  Estimate live;
  double highest = 0;
  std::uint64_t peak = 0;
  auto next = blocks_.begin();
  for (const auto& [time, ending] : ends) {
    for (; next != blocks_.end() && next->allocated <= time; ++next) live.change(*next, 1);
    if (live.lower_bound() > highest && ending->allocated != time) {
      highest = live.lower_bound();
      peak = time;
    }
    live.change(*ending, -1);
  }
  return peak;
}

void Ledger::close() {
  const std::uint64_t peak = time_of_peak();
  for (auto& block : blocks_) {
    const std::uint64_t end = end_of(block);
    block.is_live_at_peak = block.allocated <= peak && peak <= end && block.allocated != end;
    block.is_live_at_end = block.freed == never && !programs_[block.program].is_replaced;
  }
}

}  // namespace perfhost::profiling
