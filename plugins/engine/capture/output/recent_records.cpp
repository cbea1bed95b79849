#include "engine/capture/output/recent_records.hpp"

#include <algorithm>
#include <utility>

#include "engine/symbols/store/jit_log.hpp"
#include "perf/clocks.hpp"

namespace perfhost::capture {
namespace {

constexpr std::uint64_t block_nanoseconds = 100 * kernel::millisecond;
constexpr std::uint64_t least_block_count = 32;  // In memory that is full.
// The reason to write is noticed a moment late.
constexpr std::uint64_t spare_nanoseconds = kernel::second;

}  // namespace

RecentRecords::RecentRecords(const kernel::Machine& machine, std::span<const events::Event> events,
                             const Keeping& keeping)
    : attributes_(events.front().attributes), keeping_(keeping), past_(machine, events_) {
  for (const auto& event : events) events_.add(event);
}

std::uint64_t RecentRecords::now() const { return kernel::event_time(attributes_); }

void RecentRecords::write(std::string_view records) {
  std::uint64_t latest = 0;
  perfdata::Losses lost;
  kernel::for_each_record(records, [&](kernel::Record record) {
    latest = std::max(latest, events_.time_of(record));
    if (record.type() != PERF_RECORD_LOST && record.type() != PERF_RECORD_LOST_SAMPLES) return;
    ((record.misc() & perfdata::lost_no_samples) != 0 ? lost.others : lost.samples) +=
        kernel::lost_count(record);
  });
  const std::scoped_lock lock(mutex_);
  open_ += records;
  latest_time_ = std::max(latest_time_, latest);
  losses_.samples += lost.samples;
  losses_.others += lost.others;
}

// Rounds that are joined still keep their promise to a reader.
void RecentRecords::end_round() {
  const std::scoped_lock lock(mutex_);
  const bool is_due = blocks_.empty() || open_.size() > keeping_.most_bytes / least_block_count ||
                      latest_time_ - blocks_.back().latest_time >= block_nanoseconds;
  if (open_.empty() || !is_due) return;
  blocks_.push_back({std::make_shared<const std::string>(open_), latest_time_});
  bytes_ += open_.size();
  open_.clear();
  while (blocks_.size() > 1) {
    const bool is_old =
        latest_time_ - blocks_.front().latest_time > keeping_.nanoseconds + spare_nanoseconds;
    if (!is_old && bytes_ <= keeping_.most_bytes) break;
    was_dropped_early_ = !is_old;
    drop_oldest();
  }
}

// As for a reader, nothing is to come that is older than all of the block before.
void RecentRecords::drop_oldest() {
  const auto block = std::move(blocks_.front());
  blocks_.pop_front();
  bytes_ -= block.records->size();
  kernel::for_each_record(*block.records, [this](kernel::Record record) {
    if (PastState::is_changed_by(record))
      unplayed_.emplace(events_.time_of(record), std::string(record.data(), record.size()));
  });
  const std::uint64_t settled = std::exchange(dropped_until_, block.latest_time);
  const auto end = unplayed_.upper_bound(settled);
  if (end == unplayed_.begin()) return;
  for (auto each = unplayed_.begin(); each != end; each = unplayed_.erase(each))
    past_.play({each->second.data(), kernel::ByteOrder::native}, each->first);
  past_.sweep(now());
  std::erase_if(jits_, [&](const auto& each) {
    return each.second.last_news < settled && !past_.has_process(each.first);
  });
}

// The log is split by process, so that each part can go with its process.
void RecentRecords::add_to_jit_log(std::string_view frames) {
  if (frames.empty()) return;
  embedded::JitLog news;
  news.read(std::string(embedded::jit_log_start).append(frames));
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, entries] : news.entries()) {
    embedded::JitLogWriter writer;
    for (const auto& entry : entries) writer.add(key, entry);
    auto& jit = jits_[key.pid];
    jit.frames += writer.take();
    jit.last_news = now();
  }
}

Excerpt RecentRecords::excerpt(std::uint64_t start) const {
  const std::scoped_lock lock(mutex_);
  Excerpt excerpt{.start = std::max(start, dropped_until_),
                  .is_cut_short = was_dropped_early_ && dropped_until_ > start};
  auto past = past_.describe();
  for (const auto& [time, record] : unplayed_) past += record;
  excerpt.rounds.push_back(std::make_shared<const std::string>(std::move(past)));
  for (const auto& block : blocks_) excerpt.rounds.push_back(block.records);
  excerpt.rounds.push_back(std::make_shared<const std::string>(open_));
  for (const auto& [pid, jit] : jits_) excerpt.jit_log += jit.frames;
  return excerpt;
}

perfdata::Losses RecentRecords::reported_losses() const {
  const std::scoped_lock lock(mutex_);
  return losses_;
}

}  // namespace perfhost::capture
