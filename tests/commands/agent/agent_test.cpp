#include "running_agent.hpp"

namespace perfhost::test {
namespace {

using ::testing::Ge;
using ::testing::Pair;

constexpr auto faults = "-e faults:u -c 1 ";

class Agent : public RunningAgent {};

TEST_F(Agent, SendsTheLastWindowWithWholeStacksAndLabelsWhenItIsStopped) {
  start_agent(faults + std::string("--window 1h --label region=\"e'u\""));
  work("SECRET=in-the-environment tree-optimised; sh -c : in-the-arguments");
  EXPECT_EQ(stop_agent(), 0) << log();
  const auto host = lines_of("uname -n").at(0);
  EXPECT_EQ(stored("^(.*);_start;.*;main;(.*tree::touch)$", "host process region"),
            (Counts{{host + ";tree-optimised;e'u|tree::left;tree::touch", 300},
                    {host + ";tree-optimised;e'u|tree::right;tree::touch", 100}}));
  EXPECT_THAT(log(), HasSubstr(fmt::format("({} samples)", samples_in(store))));
  EXPECT_EQ(output_of("cat profiles.db* | grep -acE 'in-the-|#include' || true"), "0\n");
  EXPECT_THAT(lines_of(query("SELECT DISTINCT name FROM labels WHERE name NOT IN "
                             "('container', 'pod') ORDER BY name")),
              ElementsAre("host", "process", "region", "service"));
  EXPECT_EQ(output_of("ls spool; stat -c %a spool"), "700\n");
}

// The program faults in the same places each time.
TEST_F(Agent, HasTheFiguresOfARecordingWithInlinedFunctionsIfAsked) {
  start_agent(faults + std::string("--inline"));
  work("tree-optimised");
  stop_agent();
  const auto stacks = stored(";main;(tree::(?:left|right);.*)");
  EXPECT_EQ(stacks, (Counts{{"tree::left;tree::touch", 300},
                            {"tree::right;tree::relay;tree::touch", 100},
                            {"tree::right;tree::poke", 50}}));
  output_of("perfhost record -q --call-graph auto -m 8M " + std::string(faults) + "tree-optimised");
  Counts recorded;
  for (const auto& line : lines_of("perfhost export --format folded | sed 's/_\\[i]//g' | "
                                   "sed -nE 's/.*;main;(tree::(left|right);)/\\1/p'"))
    recorded[line.substr(0, line.rfind(' '))] += std::stol(line.substr(line.rfind(' ')));
  EXPECT_EQ(stacks, recorded);
  EXPECT_EQ(samples_by("sym", "-i profiles.db")["[.] tree::touch"],
            samples_by("sym")["[.] tree::touch"]);
}

// With so little memory allowed, a generation ends after each window.
TEST_F(Agent, LosesAndDoublesNothingBetweenWindowsAndGenerations) {
  start_agent(counting + std::string("--memory 1M"));
  work(
      "runs=0; end=$((SECONDS + 4))\n"
      "while [ $SECONDS -lt $end ]; do known-counts writes 3 thread writes 4; runs=$((runs + 1)); "
      "done\necho $runs >runs");
  EXPECT_EQ(stop_agent(), 0);
  EXPECT_THAT(log(), HasSubstr("over --memory"));
  EXPECT_THAT(log(), ::testing::ContainsRegex("Stored [0-9]+ windows"));
  const long runs = std::stol(read("runs"));
  EXPECT_EQ(samples_in(store), 7 * runs);
  EXPECT_EQ(stored("^(known-counts);_start;.*;main;.*perform", "process"),
            (Counts{{"known-counts", 3 * runs}}));
}

// It waits until the agent has its file, however slow the machine is.
TEST_F(Agent, NamesAProgramThatIsDeletedAndOutlivesGenerations) {
  start_agent(counting + std::string("--memory 1M"));
  work(
      "cp $(which known-counts) gone; mkfifo go; (./gone wait writes 5 wait writes 6 <>go; : "
      ">over) &");
  await("ls -l /proc/$(cat agent.pid)/fd | grep '/gone$' >/dev/null");
  output_of("rm gone; echo >go");
  await_stored(5);
  count(1);
  await_stored(6);
  output_of("echo >go");
  await("test -e over");
  stop_agent();
  EXPECT_EQ(stored("^(gone);_start;.*;main;.*perform", "process"), (Counts{{"gone", 11}}));
}

TEST_F(Agent, LetsGoOfProgramsThatHaveEnded) {
  start_agent(counting + std::string("--memory 1M"));
  work("cp $(which known-counts) gone; ./gone writes 5");
  await_stored(5);
  output_of("rm gone");
  await("! ls -l /proc/$(cat agent.pid)/fd | grep /gone >/dev/null");
  EXPECT_EQ(stored("^(gone);_start;.*;main;.*perform", "process"), (Counts{{"gone", 5}}));
}

TEST_F(Agent, NamesCodeThatAJitAddsAfterItsFirstSamples) {
  start_agent(faults);
  work("toy-jit dump=early run=20 sleep=300 dump=late run=30");
  stop_agent();
  EXPECT_EQ(stored(";(early|late)$"), (Counts{{"early", 20}, {"late", 30}}));
}

// Only a process that is there at the start is sure to be known before it runs its functions.
TEST_F(Agent, FollowsPythonThroughGenerationsAndWhileItWaits) {
  if (run("perfhost doctor").out.find("BPF copies") == std::string::npos)
    GTEST_SKIP() << "this user cannot load a BPF program, or the kernel does not compile them";
  write("app.py",
        "import time\n"
        "def inner(): sum(number * number for number in range(100000))\n"
        "def outer():\n"
        "    while time.process_time() < 0.5: inner()\n"
        "def rest(): open('resting', 'w'); open('stop').read()\n"
        "open('ready', 'w'); open('go').read(); outer(); rest(); open('over', 'w')\n");
  work("mkfifo go stop; /usr/bin/python3 app.py & echo $! >app.pid");
  await("test -e ready");
  start_agent("-F 199 --window 1s --memory 1M --off-cpu");
  output_of("echo >go");
  await("test -e resting && grep -q 'State:.S' /proc/$(cat app.pid)/status");
  output_of("sleep 2.5; echo >stop");
  await("test -e over");
  EXPECT_EQ(stop_agent(), 0) << log();
  EXPECT_THAT(stored("^(running);.*;outer;inner", "state"), ElementsAre(Pair("running", Ge(20))));
  EXPECT_THAT(stored("^(blocked);(python3);.*;rest", "state process", true),
              ElementsAre(Pair("blocked|python3", Ge(2'000'000'000))));
}

// Node is a program of some 100 MB, most of which is read for its names.
TEST_F(Agent, FollowsNodeWithoutKeepingItsPages) {
  if (run("node --version").status != 0) GTEST_SKIP() << "node is not installed";
  write("app.js",
        "function inner() { let sum = 0; for (let at = 0; at < 1e6; ++at) sum += at % 7; }\n"
        "function outer() { while (process.cpuUsage().user < 4e5) inner(); }\n"
        "const fs = require('fs'); fs.writeFileSync('ready', ''); fs.readFileSync('go');\n"
        "for (;;) { outer(); fs.writeFileSync('over', ''); fs.readFileSync('go'); }\n");
  work("mkfifo go; node app.js & echo $! >app.pid");
  await("test -e ready");
  start_agent("-F 199 --window 1s");
  output_of("echo >go");
  await("test -e over");
  await(query("SELECT function FROM stack_frames") + " | grep outer");
  await(
      "awk '/^[0-9a-f]*-/ { file = $6 } /^Rss/ && file ~ /node/ { kb += $2 } "
      "END { exit kb > 20000 }' /proc/$(cat agent.pid)/smaps");
  output_of("kill $(cat app.pid)");
  EXPECT_EQ(stop_agent(), 0) << log();
  EXPECT_THAT(stored("^_start;.*;(outer)"), ElementsAre(Pair("outer", Ge(1))));
}

TEST_F(Agent, SaysHowManySamplesWereLost) {
  start_agent(counting + std::string("-m 64K"));
  output_of("kill -STOP $(cat agent.pid)");
  count(3000);
  output_of("kill -CONT $(cat agent.pid)");
  stop_agent();
  const long lost = std::stol(output_of(
      "sed -n 's/.*, \\([0-9]*\\) samples were lost.*/\\1/p' agent.log | awk '{ n += $1 } END { "
      "print n + 0 }'"));
  EXPECT_GT(lost, 0);
  // Linux 7.3 counts a few as lost that are not.
  EXPECT_THAT(samples_in(store) + lost, ::testing::AllOf(Ge(3000), ::testing::Le(3050))) << log();
}

TEST_F(Agent, EndsWithItsTargetOrItsDuration) {
  start_agent(counting);
  count(7);
  end("worker", "TERM");
  await("test -e agent.status");
  EXPECT_EQ(read("agent.status"), "0\n");
  EXPECT_EQ(samples_in(store), 7);
  output_of("perfhost agent --store other.db -p $$ --duration 100ms");
  EXPECT_EQ(output_of("stat -c %a .local/state/perfhost/spool-*"), "700\n");
}

TEST_F(Agent, RefusesWhatCannotWork) {
  const std::string agent = "perfhost agent -p $$ --duration 1ms --store profiles.db ";
  expect_failure("perfhost agent -p $$", "give --store");
  expect_failure(agent + "--window 1500ms", "whole seconds");
  expect_failure(agent + "--label region", "NAME=VALUE");
  expect_failure(agent + "-G any", "cannot be combined");
  expect_failure(agent + "--store 'profiles.db?service=api'", "whole store");
  expect_failure(agent + "--store absent/profiles.db", "absent/profiles.db");
  expect_failure("mkdir -m 777 open; " + agent + "--spool open", "another user can write");
  start_agent(counting);
  expect_failure(agent + "--spool spool", "another agent is using");
}

class AgentInCgroups : public RunningAgent {
 protected:
  void SetUp() override {
    RunningAgent::SetUp();
    if (IsSkipped()) return;
    const auto roots = lines_of("awk '$3 == \"cgroup2\" { print $2 }' /proc/mounts");
    if (!roots.empty()) path_ = roots.front() + "/" + name();
    if (roots.empty() ||
        run("mkdir " + path_ + " && perfhost stat -e cs -G " + name() + " true").status != 0)
      GTEST_SKIP() << "cannot make a cgroup to sample in";
  }
  void TearDown() override {
    RunningAgent::TearDown();
    if (!path_.empty()) run("find " + path_ + " -depth -type d -exec rmdir {} +");
  }

  std::string name() const { return folder.filename(); }

  // The cgroup is gone again as soon as the process is.
  void count_in_cgroup(const std::string& cgroup, int samples) const {
    output_of(fmt::format(
        "mkdir -p {0}/{1}; (echo 0 >{0}/{1}/cgroup.procs; exec known-counts thread writes {2}); "
        "rmdir {0}/{1}",
        path_, cgroup, samples));
  }

 private:
  std::string path_;
};

TEST_F(AgentInCgroups, LabelsShortProcessesInShortLivedCgroups) {
  const std::string id = "0123456789ab" + std::string(52, 'c');
  const std::string pod = "12345678_aaaa_bbbb_cccc_1234567890ab";
  start_agent(counting + ("-G " + name()));
  count(100);  // This one is outside.
  count_in_cgroup("system.slice/api.service", 1);
  count_in_cgroup("system.slice/docker-" + id + ".scope", 2);
  count_in_cgroup("kubepods-pod" + pod + ".slice/crio-" + id + ".scope", 3);
  count_in_cgroup("session-1.scope", 4);
  EXPECT_EQ(stop_agent(), 0);
  EXPECT_EQ(stored("^([^;]*);([^;]*);([^;]*);", "service container pod"),
            (Counts{{"api||", 1},
                    {"0123456789ab|" + id + "|", 2},
                    {"0123456789ab|" + id + "|12345678-aaaa-bbbb-cccc-1234567890ab", 3},
                    {"known-counts||", 4}}));
}

}  // namespace
}  // namespace perfhost::test
