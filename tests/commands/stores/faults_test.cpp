// A cluster of two shards, and what goes wrong between it and its clients.
#include "faulty_proxy.hpp"
#include "stores.hpp"

namespace perfhost::test {
namespace {

using Fault = FaultyProxy::Fault;
using namespace std::chrono_literals;

class ClusterFaults : public Sandbox {
 protected:
  void SetUp() override {
    if (!ClickHouseCluster::is_installed()) GTEST_SKIP() << ClickHouseCluster::absence;
    cluster = std::make_unique<ClickHouseCluster>(folder);
    output_of(cluster->create_command());
  }

  Figures stored() const { return figures_of(Store({bundled_host(), cluster->url(1)}).read({})); }

  // A window with stacks that the store has not seen.
  const Window& next_window() {
    const auto start = days_ago(1) + windows.size() * minute;
    return windows.emplace_back(wide_window(start, std::to_string(windows.size())));
  }

  std::unique_ptr<ClickHouseCluster> cluster;
  std::vector<Window> windows;
};

TEST_F(ClusterFaults, AWindowIsWholeOrAbsentAtEachStepAndCountsOnceWhenItIsSentAgain) {
  FaultyProxy proxy(cluster->http_port());
  Store store({bundled_host(), proxy.url()});
  for (const auto fault : {Fault::loses_reply, Fault::cuts_request, Fault::holds_request}) {
    for (const std::string table : {"frames", "stacks", "samples", "windows"}) {
      SCOPED_TRACE(table + " " + std::to_string(static_cast<int>(fault)));
      const auto without_it = true_figures(windows);
      const auto& window = next_window();
      const bool is_written = fault == Fault::loses_reply && table == "windows";
      proxy.mishandle("." + table + "%20%28", fault);
      EXPECT_THROW(store.write(window), Error);
      EXPECT_EQ(stored(), is_written ? true_figures(windows) : without_it);
      EXPECT_EQ(store.write(window), is_written ? WindowOutcome::known : WindowOutcome::stored);
      proxy.release();
    }
  }
  EXPECT_EQ(stored(), true_figures(windows));
  EXPECT_EQ(summary_lines(store.list({})), true_summary_lines(windows, {}));
  EXPECT_THAT(lines_of(cluster->query_command("SELECT sum(samples) FROM profiles.sums")),
              ElementsAre("1200"));
}

TEST_F(ClusterFaults, AProxyThatRepeatsAnInsertOrCutsAnAnswerChangesNoFigure) {
  for (const std::size_t node : {0U, 1U})
    output_of(cluster->query_command("SYSTEM STOP MERGES", node));
  FaultyProxy proxy(cluster->http_port());
  Store store({bundled_host(), proxy.url()});
  for (const std::string table : {"frames", "stacks", "samples", "windows"}) {
    proxy.mishandle("." + table + "%20%28", Fault::repeats_request);
    EXPECT_EQ(store.write(next_window()), WindowOutcome::stored);
  }
  EXPECT_EQ(stored(), true_figures(windows));
  for (const auto* query : {"SELECT grp, any", "SELECT grp, stack", ".stacks", ".frames"}) {
    proxy.mishandle(query, Fault::cuts_reply);
    EXPECT_THROW(store.read({}), Error) << query;
  }
}

TEST_F(ClusterFaults, ADeadShardIsAnErrorAndNothingIsLostOnceItIsBack) {
  Store store({bundled_host(), cluster->url()});
  store.write(next_window());
  for (const std::size_t node : {0U, 1U}) {
    EXPECT_THAT(
        lines_of(cluster->query_command("SELECT count() > 0 FROM profiles.samples_local", node)),
        ElementsAre("1"));
  }
  const auto& window = next_window();
  for (const std::size_t node : {1U, 0U}) {
    cluster->kill(node);
    const std::string cause = node == 1 ? "a shard does not answer" : "onnect to";
    EXPECT_THAT(failure_of([&] { store.read({}); }), HasSubstr(cause));
    EXPECT_THAT(failure_of([&] { store.write(window); }), HasSubstr(cause));
    expect_failure("perfhost store list " + cluster->url(), cause);
    cluster->start(node);
  }
  EXPECT_EQ(store.write(window), WindowOutcome::stored);
  EXPECT_EQ(stored(), true_figures(windows));
}

TEST_F(ClusterFaults, AServerThatHangsIsGivenUp) {
  const auto& window = next_window();
  cluster->pause(1);
  Store hasty({bundled_host(), cluster->url(), 200ms});
  EXPECT_THAT(failure_of([&] { hasty.write(window); }), HasSubstr("timed out"));
  Store stopped({bundled_host(), cluster->url(), 0ms, [] { return true; }});
  EXPECT_THAT(failure_of([&] { stopped.write(window); }), HasSubstr("cancelled"));
  cluster->resume(1);
  Store({bundled_host(), cluster->url()}).write(window);
  EXPECT_EQ(stored(), true_figures(windows));
}

TEST_F(ClusterFaults, AShardThatHasLostRowsIsAnError) {
  Store store({bundled_host(), cluster->url()});
  store.write(next_window());
  for (const std::string table : {"frames", "stacks", "samples"}) {
    output_of(cluster->query_command("TRUNCATE TABLE profiles." + table + "_local", 1));
    EXPECT_THAT(failure_of([&] { store.read({}); }),
                ::testing::ContainsRegex("lacks [0-9]+ of the (100 )?" + table));
  }
}

}  // namespace
}  // namespace perfhost::test
