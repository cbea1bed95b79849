// Through each fault, a window counts exactly once or is reported as dropped.
#include "running_agent.hpp"
#include "support/clickhouse_cluster.hpp"

namespace perfhost::test {
namespace {

class AgentFaults : public RunningAgent {
 protected:
  // Writers then wait, until `unlock_store`.
  void lock_store() {
    start_in_background("locker",
                        "/usr/bin/python3 -uc \"import sqlite3, time; store = sqlite3.connect("
                        "'profiles.db', 60); store.execute('BEGIN IMMEDIATE'); print('locked'); "
                        "time.sleep(300)\"");
    await("grep -q locked locker.log");
  }
  void unlock_store() const { end("locker", "KILL"); }

  static constexpr auto on_full_disk =
      "unshare -m sh -c 'mkdir -p spool; mount -t tmpfs -o size=16k,mode=700 none spool; "
      "cat /dev/zero >spool/filler 2>/dev/null; exec \"$@\"' - ";
  bool can_fill_disk() const {
    return run(on_full_disk + std::string("test -s spool/filler")).status == 0;
  }
};

TEST_F(AgentFaults, AKilledAgentLeavesItsWindowsToTheNext) {
  start_agent(counting);
  lock_store();
  count(10);
  await_spooled(10);
  count(20);
  await_spooled(30);
  end("agent", "KILL");
  unlock_store();
  EXPECT_EQ(output_of("stat -c %a spool/* | sort -u"), "600\n");
  output_of("cp -a spool copy; echo torn >spool/unfinished.part");

  start_agent(counting);
  EXPECT_THAT(log(), HasSubstr("the last agent did not end in order, and dropped its samples"));
  count(5);
  EXPECT_EQ(stop_agent(), 0) << log();
  EXPECT_EQ(samples_in(store), 35);

  // As if it had been killed after the store had them, but before it removed them.
  output_of("cp -a copy/*.window spool");
  start_agent(counting);
  EXPECT_EQ(stop_agent(), 0);
  EXPECT_THAT(log(), Not(HasSubstr("dropped")));
  EXPECT_EQ(samples_in(store), 35);
  EXPECT_EQ(output_of("ls spool"), "");
}

TEST_F(AgentFaults, ADamagedFileIsReportedAndHoldsUpNoOther) {
  start_agent(counting);
  lock_store();
  count(10);
  await_spooled(10);
  end("agent", "KILL");
  unlock_store();
  output_of("truncate -s -1 spool/*.window");
  start_agent(counting);
  count(5);
  EXPECT_EQ(stop_agent(), 1);
  EXPECT_THAT(log(), HasSubstr("it is damaged"));
  EXPECT_EQ(dropped_samples(), 10);
  EXPECT_EQ(samples_in(store), 5);
}

TEST_F(AgentFaults, AFullSpoolDropsOldWindowsAndSaysSo) {
  start_agent(counting + std::string("--spool-size 8K"));
  lock_store();
  long all = 0;
  for (int samples = 1; dropped_samples() == 0 && samples < 1000; all += samples++) {
    count(samples);
    output_of("sleep 0.3; test $(ls spool | grep -c window) -le 2");
  }
  unlock_store();
  EXPECT_EQ(stop_agent(), 1);
  EXPECT_THAT(log(), HasSubstr("behind: 2 windows wait"));
  EXPECT_THAT(log(), HasSubstr("the spool is full"));
  EXPECT_EQ(samples_in(store) + dropped_samples(), all) << log();
}

TEST_F(AgentFaults, AFullDiskLosesNothingWhileTheStoreWorks) {
  if (!can_fill_disk()) GTEST_SKIP() << "cannot mount a tmpfs";
  start_agent(counting, on_full_disk);
  count(10);
  await_stored(10);
  count(20);
  EXPECT_EQ(stop_agent(), 0) << log();
  EXPECT_THAT(log(), HasSubstr("windows wait in memory, since spool cannot be written: No space"));
  EXPECT_EQ(samples_in(store), 30);
}

TEST_F(AgentFaults, AStoreWhoseDiskFillsGetsItsWindowsOnceThereIsRoom) {
  if (!can_fill_disk()) GTEST_SKIP() << "cannot mount a tmpfs";
  start_in_background("disk",
                      "unshare -m sh -c 'mkdir disk; mount -t tmpfs -o size=2m none disk; "
                      "echo mounted; exec sleep 300'");
  await("grep -q mounted disk.log");
  const std::string inside = "nsenter -t $(cat disk.pid) -m -w ";
  store = "disk/profiles.db";
  start_agent(counting, inside);
  run(inside + "cp /dev/zero disk/filler");
  count(10);
  await_log("cannot write to the store");
  count(20);
  output_of(inside + "rm disk/filler");
  await_log("The store takes windows again");
  EXPECT_EQ(stop_agent(), 0) << log();
  EXPECT_EQ(output_of(inside + count_in(store)), "30\n");
}

TEST_F(AgentFaults, AFullDiskWithoutAStoreIsReported) {
  if (!can_fill_disk()) GTEST_SKIP() << "cannot mount a tmpfs";
  const ReservedPort nobody;
  store = fmt::format("clickhouse://127.0.0.1:{}/profiles", nobody.number());
  start_agent(counting, on_full_disk);
  count(10);
  EXPECT_EQ(stop_agent(), 1);
  EXPECT_EQ(dropped_samples(), 10) << log();
}

class ServerFaults : public RunningAgent {
 protected:
  void SetUp() override {
    RunningAgent::SetUp();
    if (!IsSkipped() && !ClickHouseCluster::is_installed())
      GTEST_SKIP() << ClickHouseCluster::absence;
  }

  ClickHouseCluster& start_servers(std::size_t shards) {
    cluster_ = std::make_unique<ClickHouseCluster>(folder / "servers", shards);
    auto& cluster = *cluster_;
    output_of(cluster.create_command());
    store = cluster.url();
    return cluster;
  }

  // Both the totals and the stacks, which are in tables of their own.
  void expect_all_once(long samples) const {
    EXPECT_EQ(stop_agent(), 0) << log();
    EXPECT_THAT(log(), Not(HasSubstr("dropped")));
    EXPECT_EQ(samples_in(store), samples);
    EXPECT_EQ(output_of(cluster_->query_command("SELECT sum(samples) FROM profiles.sums")),
              fmt::format("{}\n", samples));
  }

 private:
  std::unique_ptr<ClickHouseCluster> cluster_;
};

TEST_F(ServerFaults, AServerThatIsDownAndThenRestarted) {
  auto& cluster = start_servers(1);
  start_agent(counting);
  count(10);
  await_stored(10);
  await_spooled(0);
  cluster.kill(0);
  count(20);
  await_log("cannot write to the store");
  EXPECT_EQ(stop_agent(), 1);
  EXPECT_THAT(log(), ::testing::ContainsRegex("left in spool for the next start: .*20 samples"));

  start_agent(counting);
  await_log("cannot write to the store");
  count(40);
  cluster.start(0);
  await_log("The store takes windows again");
  expect_all_once(70);
}

TEST_F(ServerFaults, ASlowServer) {
  auto& cluster = start_servers(1);
  start_agent(counting);
  cluster.pause(0);
  count(10);
  await_spooled(10);
  count(20);
  await_log("behind: 2 windows wait");
  cluster.resume(0);
  await_log("Caught up");
  expect_all_once(30);
}

TEST_F(ServerFaults, RepliesThatAreLost) {
  const auto& cluster = start_servers(2);
  start_in_background(
      "proxy", fmt::format("/usr/bin/python3 -B $SOURCE/tests/commands/agent/lose_replies.py {}",
                           cluster.http_port()));
  await("test -s proxy.log");
  store = "clickhouse://127.0.0.1:" + lines_of("cat proxy.log").at(0) + "/profiles";
  start_agent(counting);
  count(10);
  await_log("The store takes windows again");
  EXPECT_GE(std::stoi(output_of("grep -c 'lost the reply' proxy.log")), 2);
  expect_all_once(10);
}

// Some window must need the shard that is dead.
TEST_F(ServerFaults, ADeadShard) {
  auto& cluster = start_servers(2);
  start_agent(counting);
  cluster.kill(1);
  long all = 0;
  for (; log().find("cannot write to the store") == std::string::npos && all < 10'000; all += 10)
    count(10);
  count(10);
  await("ls spool/*.window");
  cluster.start(1);
  await_log("The store takes windows again");
  expect_all_once(all + 10);
}

}  // namespace
}  // namespace perfhost::test
