#include "tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "holders.hpp"

namespace perfhost::lock {
namespace {

using TimeBySite = std::unordered_map<const CallSite*, std::uint64_t>;

auto ranked(const TimeBySite& times, const auto& describe) {
  std::map<std::string, std::uint64_t> sums;
  for (const auto& [site, nanoseconds] : times) sums[describe(*site)] += nanoseconds;
  std::vector<std::pair<std::string, std::uint64_t>> shares(sums.begin(), sums.end());
  std::ranges::stable_sort(shares, std::greater(), [](const auto& each) { return each.second; });
  return shares;
}

void add_time(ColumnBuilder& column, std::uint64_t nanoseconds) {
  column.set_borrowed_label(column.size(), column.keep(duration_text(nanoseconds)));
  column.add_integer(nanoseconds);
}

std::string_view type_text(const Row& row) {
  const LockType first = row.waits.front()->type;
  const bool is_uniform =
      std::ranges::all_of(row.waits, [&](const Wait* wait) { return wait->type == first; });
  return is_uniform ? name_of(first) : family_of(first);
}

std::string lock_text(const Row& row) {
  std::set<const Lock*> locks;
  for (const auto* wait : row.waits) locks.insert(wait->lock);
  auto name = row.waits.front()->lock->name();
  const bool has_one_name =
      std::ranges::all_of(locks, [&](const Lock* lock) { return lock->name() == name; });
  return has_one_name ? name : fmt::format("({} locks)", locks.size());
}

}  // namespace

std::string duration_text(std::uint64_t nanoseconds) {
  const auto time = static_cast<double>(nanoseconds);
  for (const auto& [scale, unit] : {std::pair(1e9, "s"), {1e6, "ms"}, {1e3, "us"}}) {
    if (time >= scale) return fmt::format("{:.2f} {}", time / scale, unit);
  }
  return fmt::format("{} ns", nanoseconds);
}

Tables::Shares Tables::waiters_of(const Row& row, const Describe& describe) const {
  TimeBySite times;
  for (const auto* wait : row.waits) times[&sites_.of(*wait)] += wait->length();
  return ranked(times, describe);
}

Tables::Shares Tables::holders_of(const Row& row, const Describe& describe) const {
  TimeBySite times;
  for (const auto& [unlock, nanoseconds] : find_holders(contention_, row.waits))
    times[&sites_.of(*unlock)] += nanoseconds;
  return ranked(times, describe);
}

std::optional<Thread> Tables::thread_of(const Row& row) const {
  const auto& first = *row.waits.front();
  if (kind_ == RowKind::owner) return owner_of(profile_, contention_, first);
  return profile_.thread(first.thread);
}

std::string Tables::title_of(const Row& row) const {
  if (is_by_thread()) {
    const auto thread = thread_of(row);
    return std::string(thread ? thread->latest_name : "[unknown]");
  }
  if (kind_ == RowKind::cgroup) return std::string(profile_.cgroup(row.waits.front()->cgroup));
  return lock_text(row);
}

TableBuilder Tables::summary(std::span<const Row> rows,
                             std::span<const Statistic> statistics) const {
  TableBuilder table;
  for (const auto& statistic : statistics) {
    auto& column = table.add_column(statistic.name, statistic.heading, PERFHOST_COLUMN_UNSIGNED);
    for (const auto& row : rows) {
      const std::uint64_t value = statistic.of(row);
      statistic.is_time() ? add_time(column, value) : column.add_integer(value);
    }
  }
  if (!is_by_thread() && kind_ != RowKind::cgroup) {
    add_lock_columns(table, rows);
    return table;
  }
  if (is_by_thread()) {
    auto& tids = table.add_column("tid", "tid", PERFHOST_COLUMN_SIGNED);
    for (const auto& row : rows) {
      const auto thread = thread_of(row);
      tids.add_integer(static_cast<std::uint64_t>(thread ? thread->tid : -1));
    }
  }
  const auto* name = kind_ == RowKind::owner    ? "owner"
                     : kind_ == RowKind::thread ? "comm"
                                                : "cgroup";
  auto& titles = table.add_column(name, name);
  for (const auto& row : rows) titles.add_text(title_of(row));
  return table;
}

void Tables::add_lock_columns(TableBuilder& table, std::span<const Row> rows) const {
  const auto add = [&](const char* name, const auto& text_of) {
    auto& column = table.add_column(name, name);
    for (const auto& row : rows) column.add_text(text_of(row));
  };
  const auto first_of = [](const Shares& shares) { return shares.empty() ? "" : shares[0].first; };
  const Describe caller = &CallSite::caller;
  add("type", type_text);
  if (kind_ == RowKind::lock) {
    add("address",
        [](const Row& row) { return fmt::format("{:#x}", row.waits[0]->lock->address); });
  }
  add("lock", lock_text);
  add("caller", [&](const Row& row) { return first_of(waiters_of(row, caller)); });
  if (contention_.has_programs)
    add("holder", [&](const Row& row) { return first_of(holders_of(row, caller)); });
}

TableBuilder Tables::stacks(std::span<const Row> rows, StackLimits limits) const {
  TableBuilder table;
  auto& numbers = table.add_column("row", "row", PERFHOST_COLUMN_UNSIGNED);
  auto& titles = table.add_column("name", "name");
  auto& roles = table.add_column("role", "role");
  auto& times = table.add_column("wait_ns", "wait", PERFHOST_COLUMN_UNSIGNED);
  auto& percents = table.add_column("share", "share", PERFHOST_COLUMN_PERCENT);
  auto& stacks = table.add_column("stack", "stack");
  const Describe describe = [&](const CallSite& site) {
    const auto callers = site.callers();
    if (callers.empty()) return site.caller;
    return fmt::format("{}{}",
                       fmt::join(callers.first(std::min(callers.size(), limits.frames)), " <- "),
                       callers.size() > limits.frames ? " <- ..." : "");
  };
  for (std::uint64_t number = 0; const auto& row : rows) {
    ++number;
    const auto title = title_of(row);
    for (const auto& [role, shares] :
         {std::pair("waiter", waiters_of(row, describe)), {"holder", holders_of(row, describe)}}) {
      for (const auto& [stack, nanoseconds] :
           std::span(shares).first(std::min(shares.size(), limits.stacks))) {
        numbers.add_integer(number);
        titles.add_text(title);
        roles.add_text(role);
        add_time(times, nanoseconds);
        percents.add_percent(100 * static_cast<double>(nanoseconds) /
                             static_cast<double>(std::max<std::uint64_t>(row.total, 1)));
        stacks.add_text(stack);
      }
    }
  }
  return table;
}

}  // namespace perfhost::lock
