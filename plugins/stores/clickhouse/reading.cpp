#include "reading.hpp"

#include <fmt/format.h>

#include <thread>

#include "queries.hpp"
#include "stores/common/answer.hpp"
#include "support/units.hpp"

namespace perfhost::stores::clickhouse {

namespace {

// What the table `windows` has of a selection.
struct Groups {
  std::map<std::uint64_t, SeriesSummary> by_id;
  std::set<std::string> services;
  std::uint64_t samples = 0;
};

Series read_series(RowReader& rows, const StoreSelection& selection) {
  Series series{rows.text(), rows.text()};
  const auto names = rows.texts();
  const auto values = rows.texts();
  for (std::size_t index = 0; index < std::min(names.size(), values.size()); ++index) {
    if (selection.keeps_all_labels || std::ranges::count(selection.kept_labels, names[index]) != 0)
      series.labels.emplace(names[index], values[index]);
  }
  return series;
}

Groups read_groups(Database& database, const StoreSelection& selection) {
  Groups groups;
  for (auto rows = database.select(Queries(selection).groups()); rows.has_more();) {
    auto& summary = groups.by_id[rows.number()];
    summary.series = read_series(rows, selection);
    for (auto& service : rows.texts()) groups.services.insert(std::move(service));
    summary.start = rows.number<std::uint32_t>() * nanoseconds_a_second;
    summary.end = rows.number<std::uint32_t>() * nanoseconds_a_second;
    for (auto* figure : {&summary.windows, &summary.samples, &summary.period, &summary.sums})
      *figure = rows.number();
    groups.samples += summary.samples;
  }
  return groups;
}

// The sums of one query, and the groups as they were just after it.
struct Sums {
  Sums(Database& database, const StoreSelection& selection, RowReader rows) {
    const SelectedTimes times(selection);
    while (rows.has_more()) {
      const std::uint64_t group = rows.number();
      const std::uint64_t stack = rows.number();
      const std::uint64_t slot = times.slot_start(rows.number<std::uint32_t>());
      const std::uint64_t count = rows.number();
      answer.add_sum(group, stack, slot, count, rows.number());
      samples += count;
    }
    groups = read_groups(database, selection);
    for (const auto& [id, summary] : groups.by_id) answer.describe_series(id, summary.series);
  }

  Answer answer;
  std::uint64_t samples = 0;
  Groups groups;
};

// Windows arrive all the time, so the samples must lie between the totals of before and after.
Sums checked_sums(Database& database, const StoreSelection& selection, const Groups& before) {
  const auto ask = [&](const std::set<std::string>& services, bool merges_copies) {
    // Each shard has stacks of its own, so merging their answers there would save nothing.
    return Sums(database, selection,
                database.select(Queries(selection).sums(services, merges_copies),
                                {{"distributed_group_by_no_merge", "1"}}));
  };
  auto sums = ask(before.services, false);
  const bool has_new_service =
      !selection.matches.empty() && sums.groups.services != before.services;
  // There are too many if something on the way, such as a proxy, has sent an insert twice.
  if (const bool has_copies = sums.samples > sums.groups.samples; has_copies || has_new_service)
    sums = ask({}, has_copies);
  if (sums.samples >= before.samples) return sums;
  throw Incomplete(fmt::format("the store lacks {} of the {} samples of these windows",
                               before.samples - sums.samples, before.samples));
}

StoredProfile read_with_stacks(Database& database, const StoreSelection& selection) {
  auto before = read_groups(database, selection);
  if (before.by_id.empty()) return {};
  if (selection.matches.empty()) before.services.clear();
  auto [answer, samples, groups] = checked_sums(database, selection, before);
  if (answer.stack_keys().empty()) return {};

  const Queries queries(selection);
  std::vector<std::uint64_t> frames;
  for (auto rows = database.select_among(queries.described("stacks", "frames", groups.services),
                                         answer.stack_keys());
       rows.has_more();) {
    const std::uint64_t id = rows.number();
    rows.numbers(frames);
    std::ranges::reverse(frames);
    answer.describe_stack(id, frames);
  }
  if (answer.frame_keys().empty()) return std::move(answer).finish();
  constexpr auto columns =
      "function, file, source, line, parameters, declared_in, build_id, address, file_kind, mode, "
      "flags";
  for (auto rows = database.select_among(queries.described("frames", columns, groups.services),
                                         answer.frame_keys());
       rows.has_more();) {
    const std::uint64_t id = rows.number();
    answer.describe_frame(
        id, {rows.text(), rows.text(), rows.text(), rows.number(), rows.text(), rows.text(),
             rows.text(), rows.number(), rows.number<std::uint32_t>(), rows.number<std::uint32_t>(),
             rows.number<std::uint32_t>()});
  }
  return std::move(answer).finish();
}

StoredProfile read_without_stacks(Database& database, const StoreSelection& selection) {
  Sums sums(database, selection, database.select(Queries(selection).totals()));
  sums.answer.describe_stack(0, {});
  return std::move(sums.answer).finish();
}

}  // namespace

StoredProfile read_sums(Database& database, const StoreSelection& selection) {
  // A replica may be a moment behind another.
  for (int tries_left = database.open().has_replicas ? 5 : 0;; --tries_left) {
    try {
      return selection.has_stacks ? read_with_stacks(database, selection)
                                  : read_without_stacks(database, selection);
    } catch (const Incomplete&) {
      if (tries_left == 0) throw;
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }
}

std::vector<SeriesSummary> list_series(Database& database, const StoreSelection& selection) {
  database.open();
  auto groups = read_groups(database, selection);
  std::vector<SeriesSummary> all;
  all.reserve(groups.by_id.size());
  for (auto& [id, summary] : groups.by_id) all.push_back(std::move(summary));
  std::ranges::sort(all, {}, &SeriesSummary::series);
  return all;
}

}  // namespace perfhost::stores::clickhouse
