// What holds for a file, a server and a cluster alike.
#include <fmt/format.h>

#include <thread>

#include "stores.hpp"

namespace perfhost::test {
namespace {

// `./build.sh chdb` sets it to the port of today's ClickHouse.
const char* chdb_port() { return std::getenv("PERFHOST_CHDB_PORT"); }

class EveryStore : public Sandbox, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    std::string options;
    if (is_file()) {
      location = folder / "profiles.db";
    } else if (GetParam().starts_with("chdb")) {
      database = fmt::format("profiles_{}", std::hash<std::string>()(folder));
      location = fmt::format("clickhouse://127.0.0.1:{}/{}", chdb_port(), database);
      if (GetParam() == "chdb_cluster") options = " --cluster fleet --node " + location;
    } else {
      if (!ClickHouseCluster::is_installed()) GTEST_SKIP() << ClickHouseCluster::absence;
      location = cluster.emplace(folder, GetParam() == "cluster" ? 2 : 1).url();
    }
    output_of(GetParam() == "cluster" ? cluster->create_command()
                                      : "perfhost store create " + location + options);
  }

  static bool is_file() { return GetParam() == "sqlite"; }
  Store open() const { return Store({bundled_host(), location}); }

  Lines by_hand(const std::string& query) const {
    write("query.sql", query);
    if (is_file()) return lines_of("sqlite3 -separator ' ' profiles.db <query.sql");
    return lines_of(
        fmt::format("curl -sS --noproxy '*' --data-binary @query.sql "
                    "'http://127.0.0.1:{}/?database={}&insert_distributed_sync=1'",
                    cluster ? std::to_string(cluster->http_port()) : chdb_port(), database));
  }

  std::optional<ClickHouseCluster> cluster;
  std::string location;
  std::string database = "profiles";
};

StoreSelection random_selection(Dice& dice, std::uint64_t start) {
  const std::vector<std::string> names{"service", "host", "o'dd", "absent"};
  StoreSelection selection{.keeps_all_labels = dice.one_in(4), .has_stacks = !dice.one_in(4)};
  for (std::uint32_t count = dice.below(4); count != 0; --count) {
    const auto& values = awkward_values();
    selection.matches.push_back(
        {names[dice.below(2) * 2ULL], values[dice.below(values.size())], dice.one_in(2)});
  }
  if (dice.one_in(4)) selection.matches.push_back({"host", "beta"});
  if (dice.one_in(4)) selection.matches.push_back({"event", "cpu-clock"});
  for (const auto& name : names) {
    if (dice.one_in(2)) selection.kept_labels.push_back(name);
  }
  if (dice.one_in(2)) selection.from = start + dice.below(8) * minute / 2 + dice.below(2);
  if (dice.one_in(2)) selection.until = start + dice.below(8) * minute + dice.below(2);
  selection.slot_width =
      std::array<std::uint64_t, 5>{0, 0, 1, minute, 150 * second + 7}.at(dice.below(5));
  return selection;
}

TEST_P(EveryStore, SumsAnySelectionAsTheWindowsAddUp) {
  Dice dice(21);
  auto store = open();
  const std::uint64_t start = days_ago(2) - 3 * minute;  // They lie on both sides of a midnight.
  std::vector<Window> windows;
  for (int count = 0; count < 10; ++count) {
    windows.push_back(
        random_window(dice, start + dice.below(6) * minute + dice.below(2) * 5000ULL));
    ASSERT_EQ(store.write(windows.back()), WindowOutcome::stored);
  }
  int with_samples = 0;
  for (int count = 0; count < 24; ++count) {
    SCOPED_TRACE(count);
    const auto selection = count == 0 ? StoreSelection() : random_selection(dice, start);
    const auto figures = true_figures(windows, selection);
    with_samples += figures.empty() ? 0 : 1;
    ASSERT_EQ(figures_of(store.read(selection)), figures);
    ASSERT_EQ(summary_lines(store.list(selection)), true_summary_lines(windows, selection));
  }
  EXPECT_GT(with_samples, 12);
}

TEST_P(EveryStore, CountsAWindowOnceWhoeverWritesIt) {
  const auto window = wide_window(days_ago(1));
  {
    std::deque<Store> stores;
    std::vector<std::jthread> writers;
    for (int count = 0; count < 3; ++count)
      stores.emplace_back(StoreAccess{bundled_host(), location});
    writers.reserve(stores.size());
    for (auto& store : stores) writers.emplace_back([&] { EXPECT_NO_THROW(store.write(window)); });
  }
  auto store = open();
  EXPECT_EQ(store.write(window), WindowOutcome::known);
  EXPECT_EQ(figures_of(store.read({})), true_figures({window}));
  EXPECT_THAT(by_hand("SELECT sum(samples) FROM sums"), ElementsAre("100"));

  auto second_id = window;
  auto third_id = window;
  second_id.id += 1;
  third_id.id += 2;
  EXPECT_EQ(store.write(second_id), WindowOutcome::stored);
  EXPECT_EQ(store.write(third_id), WindowOutcome::stored);
  EXPECT_EQ(figures_of(store.read({})), true_figures({window, second_id, third_id}));
}

TEST_P(EveryStore, PruningRemovesOldWindowsAndWhatOnlyTheyUse) {
  EXPECT_THAT(lines_of("perfhost store retention " + location), ElementsAre("30 days"));
  auto store = open();
  const auto ancient = window_of(days_ago(40), "api", {{"main;ancient", 1}});
  const auto old = window_of(days_ago(9), "api", {{"main;old", 2}, {"main;both", 3}}, "retired");
  const auto recent = window_of(days_ago(2), "api", {{"main;both", 5}, {"main;recent", 7}});
  EXPECT_EQ(store.write(ancient), WindowOutcome::expired);
  EXPECT_EQ(store.write(old), WindowOutcome::stored);
  EXPECT_EQ(store.write(recent), WindowOutcome::stored);
  output_of("perfhost store prune " + location);
  EXPECT_EQ(figures_of(store.read({})), true_figures({old, recent}));

  output_of(fmt::format("perfhost store retention {0} 5 && perfhost store prune {0}", location));
  EXPECT_EQ(figures_of(store.read({})), true_figures({recent}));
  EXPECT_THAT(by_hand("SELECT DISTINCT function FROM frames ORDER BY function"),
              ElementsAre("both", "main", "recent"));
  EXPECT_THAT(by_hand("SELECT count(*) FROM stacks"), ElementsAre("2"));
  EXPECT_THAT(by_hand("SELECT count(*) FROM samples"), ElementsAre("2"));
  EXPECT_THAT(by_hand("SELECT value FROM labels WHERE name = 'host'"), ElementsAre("alpha"));

  // This writer has sent those stacks before, and must do so again.
  output_of(
      fmt::format("perfhost store retention {0} forever && perfhost store prune {0}", location));
  EXPECT_EQ(store.write(old), WindowOutcome::stored);
  EXPECT_EQ(store.write(ancient), WindowOutcome::stored);
  EXPECT_EQ(figures_of(store.read({})), true_figures({ancient, old, recent}));
}

TEST_P(EveryStore, IsListedAndAnswersTheQueriesOfTheGuide) {
  constexpr std::uint64_t noon = 1'773'489'600 * second;
  auto store = open();
  store.set_retention(0);
  store.write(window_of(noon, "api", {{"main;parse", 6}, {"main;parse;copy", 3}}));
  store.write(window_of(noon + minute, "api", {{"main;copy", 1}}, "beta"));
  store.write(window_of(noon, "=db", {{"main;sort", 2}}));

  const auto listed = output_of("perfhost store list " + location);
  EXPECT_THAT(listed, ::testing::ContainsRegex("12 samples in [0-9.]+ KiB, kept forever"));
  EXPECT_THAT(
      content_lines(listed),
      ElementsAre("api cpu-clock 2026-03-14T12:00:00Z 2026-03-14T12:02:00Z 2 10 10000 nanoseconds",
                  "=db cpu-clock 2026-03-14T12:00:00Z 2026-03-14T12:01:00Z 1 2 2000 nanoseconds",
                  "host 2 alpha, beta", "service 2 =db, api"));
  EXPECT_THAT(output_of("perfhost store list '" + location + "?service=api' -s host --format csv"),
              HasSubstr("alpha,cpu-clock,2026-03-14T12:00:00Z,2026-03-14T12:01:00Z,1,9,9000"));
  expect_failure("perfhost store list " + location + " -s hots", "host");
  expect_failure("perfhost store list '" + location + "?hots=alpha'", "host");

  output_of(R"(awk '/^```sql/ { file = "guide" ++count; next } /^```/ { file = "" })"
            R"( file { print > file }' $SOURCE/docs/reference/stores.md)");
  EXPECT_THAT(by_hand(read("guide1")),
              ElementsAre("2026-03-14 12:00:00 alpha 9", "2026-03-14 12:01:00 beta 1"));
  EXPECT_THAT(by_hand(read("guide2")), ElementsAre("parse 6", "copy 4"));
}

TEST_P(EveryStore, RefusesANewerSchemaAndLeavesItAlone) {
  auto store = open();
  by_hand(is_file() ? "PRAGMA user_version = 2"
                    : "INSERT INTO settings VALUES ('version', '2', 9000000000000000000)");
  constexpr auto message =
      "version 2 of the schema, and this perfhost knows version 1: use a newer";
  EXPECT_THAT(failure_of([&] { store.write(wide_window(days_ago(1))); }), HasSubstr(message));
  EXPECT_THAT(failure_of([&] { store.read({}); }), HasSubstr(message));
  for (const auto* action : {"list ", "prune ", "retention "})
    expect_failure("perfhost store " + (action + location), message);
  if (GetParam() != "chdb_cluster") {
    expect_failure(
        GetParam() == "cluster" ? cluster->create_command() : "perfhost store create " + location,
        message);
  }
  EXPECT_THAT(by_hand("SELECT count(*) FROM windows"), ElementsAre("0"));
}

std::vector<std::string> kinds_of_store() {
  if (chdb_port() != nullptr) return {"chdb", "chdb_cluster"};
  return {"sqlite", "server", "cluster"};
}

INSTANTIATE_TEST_SUITE_P(, EveryStore, ::testing::ValuesIn(kinds_of_store()),
                         [](const auto& kind) { return kind.param; });

}  // namespace
}  // namespace perfhost::test
