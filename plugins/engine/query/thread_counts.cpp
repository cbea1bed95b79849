#include "engine/query/thread_counts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

namespace perfhost::query {
namespace {

// In a group's format, each member's record has the counts of all.
std::uint64_t own_count_in(kernel::ByteReader body, const events::Event& event) {
  const std::uint64_t format = event.attributes.read_format;
  const std::uint64_t first = body.u64();
  if ((format & PERF_FORMAT_GROUP) == 0) return first;
  constexpr std::uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  body.words(static_cast<std::uint64_t>(std::popcount(format & times)));
  for (std::uint64_t member = 0; member < first; ++member) {
    const std::uint64_t count = body.u64();
    if ((format & PERF_FORMAT_ID) == 0 || std::ranges::count(event.ids, body.u64()) != 0)
      return count;
    if ((format & PERF_FORMAT_LOST) != 0) body.u64();
  }
  return 0;
}

}  // namespace

void ThreadCounts::follow(Recording& recording) {
  recording.settings().other_records = true;
  recording.observe([this, &recording](const model::Batch& batch) {
    for (const auto& other : batch.others) {
      if (!other.record || other.record->type() != PERF_RECORD_READ) continue;
      if (other.event < recording.events().size())
        add(*other.record, other.event, recording.events()[other.event]);
    }
  });
}

// There is a record for each CPU.
void ThreadCounts::add(kernel::Record record, std::uint32_t event,
                       const events::Event& recorded) try {
  if (recorded.is_dummy()) return;
  auto body = record.body();
  const std::uint32_t pid = body.u32();
  const std::uint32_t tid = body.u32();
  const std::uint64_t count = own_count_in(body, recorded);
  counts_[{pid, tid}][event] += count;
} catch (const kernel::MalformedData&) {
  throw Error("the record of a thread's counts is cut short");
}

TableBuilder ThreadCounts::table(std::span<const events::Event> events) const {
  TableBuilder table;
  auto& pids = table.add_column("pid", "PID", PERFHOST_COLUMN_UNSIGNED);
  auto& tids = table.add_column("tid", "TID", PERFHOST_COLUMN_UNSIGNED);
  std::set<std::uint32_t> counted;
  for (const auto& [ids, by_event] : counts_) {
    pids.add_integer(ids.first);
    tids.add_integer(ids.second);
    for (const auto& [event, count] : by_event) counted.insert(event);
  }
  for (const std::uint32_t event : counted) {
    auto name = "count:" + events[event].name;
    if (table.find_column(name) != nullptr) name += fmt::format(":{}", event);
    auto& column = table.add_column(name, events[event].name, PERFHOST_COLUMN_UNSIGNED);
    for (const auto& [ids, by_event] : counts_)
      column.add_integer(by_event.contains(event) ? by_event.at(event) : 0);
  }
  return table;
}

TableBuilder ThreadCounts::list(std::span<const events::Event> events) const {
  TableBuilder table;
  auto& pids = table.add_column("pid", "PID", PERFHOST_COLUMN_UNSIGNED);
  auto& tids = table.add_column("tid", "TID", PERFHOST_COLUMN_UNSIGNED);
  auto& names = table.add_column("event", "Name");
  auto& numbers = table.add_column("event_index", "Raw", PERFHOST_COLUMN_UNSIGNED);
  auto& counts = table.add_column("count", "Count", PERFHOST_COLUMN_UNSIGNED);
  for (const auto& [ids, by_event] : counts_) {
    for (const auto& [event, count] : by_event) {
      pids.add_integer(ids.first);
      tids.add_integer(ids.second);
      names.add_text(events[event].name);
      numbers.add_integer(event);
      counts.add_integer(count);
    }
  }
  return table;
}

}  // namespace perfhost::query
