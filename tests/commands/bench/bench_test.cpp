// No speed is asserted: these check the work that is done, and how it is reported.
#include <unistd.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::MatchesRegex;
using testing::SizeIs;
using testing::StartsWith;

class Bench : public Sandbox {
 protected:
  Lines bench(const std::string& words) const { return lines_of("perfhost bench " + words); }

  std::map<std::string, double> figures(const std::string& words) const {
    std::map<std::string, double> values;
    for (const auto& line : bench("-f csv " + words + " | tail -n +2 | cut -d, -f2,3"))
      values[line.substr(0, line.find(','))] = std::stod(line.substr(line.find(',') + 1));
    return values;
  }

  void refuses(const std::string& words, const std::string& message) const {
    expect_failure("perfhost bench " + words, message);
  }
};

TEST_F(Bench, ListsWhatThereIs) {
  EXPECT_THAT(bench("| grep '^  '"), SizeIs(9));
  EXPECT_THAT(bench("mem | grep '^  '"),
              ElementsAre(StartsWith("mem memcpy"), StartsWith("mem memset")));
  EXPECT_THAT(bench("sched pipe --help"), Contains(StartsWith("-T, --threaded")));
  EXPECT_THAT(bench("mem all -f default -s 1k | grep -c Running"), ElementsAre("2"));
}

TEST_F(Bench, PrintsInTheLayoutOfPerf) {
  if (run("perf bench syscall basic -l 1").status != 0) GTEST_SKIP() << "needs perf";
  const std::string without_numbers =
      " | grep -v 'Running main' | sed -E \"s/0x[0-9a-f]+|[0-9.]+/N/g; s/' \\(.*//; s/[KMG]B/B/g; "
      "s/ +/ /g; /^$/d\"";
  for (const std::string words :
       {"sched pipe -l 100", "sched pipe -T -l 100", "sched messaging -g 1 -l 1",
        "sched messaging -tp -g 1 -l 1", "syscall basic -l 1000", "mem memcpy -f default",
        "mem memset -f default -s 64kb -l 100", "futex hash -r 1 -t 1 -f 8", "futex wake -t 2",
        "futex requeue -t 2 -S", "numa mem -T 1 -l 2 -q"}) {
    for (const std::string format : {"default", "simple"}) {
      if (format == "simple" && words.starts_with("futex hash")) continue;
      auto command = " bench -r 1 -f " + format;
      command.append(" ").append(words).append(without_numbers);
      EXPECT_EQ(output_of("perfhost" + command), output_of("perf" + command)) << command;
    }
  }
}

TEST_F(Bench, FiguresAgreeWithEachOther) {
  auto pipe = figures("sched pipe -l 200");
  EXPECT_NEAR(pipe["time"] * pipe["rate"], 200, 1e-6);
  EXPECT_NEAR(pipe["latency"] * pipe["rate"], 1e6, 1e-3);
  auto numa = figures("numa mem -p 2 -t 2 -G 1 -P 2 -L 1 -T 3 -l 2 -s 1000 -d");
  EXPECT_NEAR(numa["data-total"], 4 * 2 * (1 + 2 + 1 + 3) * 1048576 / 1e9, 1e-9);
  EXPECT_NEAR(numa["total-speed"] * numa["runtime-max/thread"], numa["data-total"], 1e-9);
  EXPECT_GT(numa["process1:thread1-speed"], 0);
  EXPECT_NEAR(figures("numa mem -G 0 -T 0.5 -l 3 -s 1000 --no-data_rand_walk")["data-total"],
              1.5 * 1048576 / 1e9, 1e-9);
}

// The command itself checks that each byte was written.
TEST_F(Bench, EveryMethodWritesAnOddSize) {
  for (const std::string name : {"memcpy", "memset"}) {
    const auto methods = bench("-f simple mem " + name + " -f help").size();
    EXPECT_THAT(figures("mem " + name + " -s 4099"), SizeIs(methods));
    EXPECT_THAT(figures("mem " + name + " -s 3B"), SizeIs(methods));
  }
}

TEST_F(Bench, RepeatsAndReleasesEveryWaiter) {
  EXPECT_THAT(bench("-r 3 -f simple syscall basic -l 1"), SizeIs(3));
  for (const std::string words :
       {"wake -w 3", "wake -S", "requeue -q 2", "requeue -p", "requeue -pB -S"}) {
    const auto lines = bench("-r 2 futex " + words + " -t 5 | tail -n +3");
    EXPECT_THAT(lines, SizeIs(3));
    EXPECT_THAT(lines, Each(MatchesRegex(".* 5 of 5 threads in [0-9.]+ ms.*")));
  }
}

TEST_F(Bench, MistakesAreNamed) {
  refuses("shed pipe", "Did you mean: sched");
  refuses("sched pip", "Did you mean: pipe");
  refuses("-f simpel sched pipe", "unknown format 'simpel'");
  refuses("sched pipe -l 0", "expected from 1");
  refuses("mem memcpy -s 1XB", "expected a size");
  refuses("mem memcpy -s 99999999999TB", "out of range");
  refuses("mem memcpy -s 1000TB", "the machine has");
  refuses("mem memset -f defalt", "Did you mean: default");
  refuses("numa mem -p 1000 -t 1000", "at most 65536 tasks");
  refuses("numa mem -G 0", "no memory");
  refuses("numa mem -P 1e12", "the machine has");
  refuses("numa mem -P 1 -L 2", "cannot be larger");
  refuses("numa mem -c", "unknown option -c");
}

TEST_F(Bench, AFailureEndsEveryTask) {
  refuses("numa mem -p 3 -C 0x2,8000 -s 1000", "cannot run on CPU");
  refuses("numa mem -t 2 -M 1000 -s 1000", "cannot take memory from node 1000");
  expect_failure("ulimit -n 64; perfhost bench sched messaging -t", "Too many open files");
  expect_failure(R"(perfhost bench sched pipe -l 2000000000 &
                    until child=$(pgrep -n -P $!); do sleep 0.01; done; kill $child; wait $!)",
                 "a process of the benchmark died: Terminated");
}

class TracedBench : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    prefix_ = with_tracefs();
    if (prefix_.empty()) GTEST_SKIP() << "needs tracefs";
  }

  long calls(const std::string& call, const std::string& filter, const std::string& words) const {
    output_of(prefix_ + "perfhost stat -x, -o counts -e syscalls:sys_enter_" + call +
              (filter.empty() ? "" : " --filter '" + filter + "'") + " perfhost bench " + words);
    return std::stol(lines_of("cat counts").at(0));
  }

 private:
  std::string prefix_;
};

TEST_F(TracedBench, MakesTheCallsThatItReports) {
  EXPECT_EQ(calls("getppid", "", "syscall basic -l 1234"), 1234);
  EXPECT_EQ(calls("write", "count == 4 && fd > 2", "sched pipe -l 50"), 100);
  EXPECT_EQ(calls("write", "count == 100 && fd > 2", "sched messaging -g 2 -l 3"), 2 * 20 * 20 * 3);
  EXPECT_EQ(calls("pipe2", "", "sched messaging -g 1 -l 1 -pt"), 20);
  EXPECT_GE(calls("futex", "op == 132 && val == 0", "-r 1 futex requeue -t 4"), 4);
  EXPECT_EQ(
      calls("madvise", "behavior == 15 && len_in == 3145728", "numa mem -T 3 -t 2 -l 1 -H -1"), 2);
}

// A fresh page faults when it is read, and again when it is written.
TEST_F(TracedBench, ClearsWithoutReading) {
  const auto faults = [&](const std::string& options) {
    output_of(
        "perfhost stat -x, -o counts -e page-faults perfhost bench numa mem -T 32 -l 1 -H -1 "
        "--no-init_random --no-data_rand_walk " +
        options);
    return std::stod(lines_of("cat counts").at(0));
  };
  const double pages = 32.0 * (1 << 20) / getpagesize();
  EXPECT_NEAR(faults("") - faults("-Z"), pages, pages / 10);
}

}  // namespace
}  // namespace perfhost::test
