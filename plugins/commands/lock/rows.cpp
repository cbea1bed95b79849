#include "rows.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>
#include <variant>

#include "holders.hpp"

namespace perfhost::lock {
namespace {

std::uint64_t count_of(const Row& row) { return row.waits.size(); }

// The tracepoints miss a lock that was free, so as in perf the first two are equal.
constexpr auto all_statistics = std::to_array<Statistic>({
    {"acquired", "acquired", "acquired", count_of},
    {"contended", "contended", "contended", count_of},
    {"wait_total", "wait_total_ns", "total wait", [](const Row& row) { return row.total; }},
    {"wait_max", "wait_max_ns", "max wait", [](const Row& row) { return row.longest; }},
    {"wait_min", "wait_min_ns", "min wait", [](const Row& row) { return row.shortest; }},
    {"avg_wait", "avg_wait_ns", "avg wait",
     [](const Row& row) { return row.total / count_of(row); }},
});

using RowKey = std::variant<const Lock*, std::uint64_t, std::string>;

RowKey key_of(const Profile& profile, const Contention& contention, const Wait& wait,
              CallSites& sites, RowKind kind) {
  if (kind == RowKind::owner) {
    const auto owner = owner_of(profile, contention, wait);
    return owner ? static_cast<std::uint64_t>(owner->tid) : UINT64_MAX;
  }
  if (kind == RowKind::thread) return static_cast<std::uint64_t>(profile.thread(wait.thread).tid);
  if (kind == RowKind::cgroup) return wait.cgroup;
  if (kind == RowKind::lock_name && !wait.lock->variable.empty()) return wait.lock->name();
  if (kind == RowKind::lock_or_caller && is_kernels(wait.type))
    return std::string(name_of(wait.type)) + ' ' + sites.of(wait).caller;
  return wait.lock;
}

}  // namespace

std::vector<Statistic> parse_statistics(std::string_view list) {
  std::vector<std::string> names;
  names.reserve(all_statistics.size());
  for (const auto& each : all_statistics) names.emplace_back(each.option);
  std::vector<Statistic> chosen;
  for (const auto& word : split_list(list)) {
    const auto* found = std::ranges::find(all_statistics, word, &Statistic::option);
    if (found == all_statistics.end()) throw UsageError(unknown_name_message("field", word, names));
    chosen.push_back(*found);
  }
  if (chosen.empty()) throw UsageError("expected a field, such as wait_total");
  return chosen;
}

std::vector<Row> make_rows(const Profile& profile, const Contention& contention,
                           std::span<const Wait* const> waits, CallSites& sites, RowKind kind,
                           const Statistic& order) {
  std::vector<Row> rows;
  std::map<RowKey, std::size_t> indexes;
  for (const auto* wait : waits) {
    const auto [entry, is_new] =
        indexes.try_emplace(key_of(profile, contention, *wait, sites, kind), rows.size());
    auto& row = is_new ? rows.emplace_back() : rows[entry->second];
    row.waits.push_back(wait);
    row.total += wait->length();
    row.longest = std::max(row.longest, wait->length());
    row.shortest = std::min(row.shortest, wait->length());
  }
  const bool rises = order.option == "wait_min";
  std::ranges::stable_sort(rows, std::greater(), [&](const Row& row) {
    return std::pair(rises ? ~order.of(row) : order.of(row), row.total);
  });
  return rows;
}

}  // namespace perfhost::lock
