// diff's totals, their gate, and --children.
#include <random>

#include "phases.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class DiffTotals : public Sandbox {
 protected:
  static constexpr std::uint64_t main = 0x1000, load = 0x2000, parse = 0x3000, overload = 0x4000;
  using Stack = std::vector<std::uint64_t>;  // The innermost first.

  void record(const std::string& path, const std::map<Stack, int>& samples) const {
    SyntheticRecording recording;
    recording.with_stacks = true;
    for (const auto& [address, name] : std::map<std::uint64_t, std::string>{
             {main, "main"}, {load, "load"}, {parse, "parse"}, {overload, "parse"}})
      recording.function(address, name);
    for (const auto& [stack, count] : samples) {
      Stack callers(stack.begin() + 1, stack.end());
      for (auto& caller : callers) caller += 8;
      for (int left = count; left != 0; --left) {
        recording.sample(
            {.ip = stack.front(), .period = 1'000'000, .in_kernel = true, .callers = callers});
      }
    }
    write(path, recording.file());
  }

  // Of 20 pairs of runs, with so many samples on average.
  int failures(const std::string& options, double before, double after) {
    int count = 0;
    for (int pair = 0; pair < 20; ++pair) {
      for (const auto& [path, mean] : {std::pair("perf.data.old", before), {"perf.data", after}}) {
        std::poisson_distribution half(mean / 2);
        record(path, {{{load, main}, half(random)}, {{parse, main}, half(random)}});
      }
      const auto outcome = run("perfhost diff " + options);
      EXPECT_THAT(outcome.status, ::testing::AnyOf(0, 2)) << outcome.err;
      count += outcome.status == 2 ? 1 : 0;
    }
    return count;
  }

  std::mt19937 random{19};  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run draws the same.
};

TEST_F(DiffTotals, AreShownWithTheirChangeAndAddNoColumn) {
  record("perf.data.old", {{{load}, 500}});
  record("perf.data", {{{load}, 1500}});
  record("third", {{{load}, 250}});
  EXPECT_THAT(output_of("perfhost diff"),
              HasSubstr("# Baseline total: 500.00 ms\n# Total:          1.500 s (+200.00%)\n"));
  EXPECT_THAT(output_of("perfhost diff perf.data.old perf.data third"),
              HasSubstr("# Total/2:        250.00 ms (-50.00%)\n"));
  EXPECT_THAT(
      output_of("perfhost diff --format json"),
      HasSubstr(R"("baseline_total": 500000000, "total": 1500000000, "total_change": 200)"));
  EXPECT_THAT(lines_of("perfhost diff -s sym --format csv"),
              ElementsAre("event,baseline,delta,symbol", "cpu-clock,100.0000,0.0000,load"));
}

TEST_F(DiffTotals, TheGateAllowsForNoise) {
  EXPECT_LE(failures("--fail-total-above 0 --fail-above 0 --children", 400, 400), 1);
  EXPECT_GE(failures("--fail-total-above 0 --no-noise", 400, 400), 5);
  EXPECT_EQ(failures("--fail-total-above 50", 400, 1200), 20);
  EXPECT_THAT(run("perfhost diff --fail-total-above 50").err, HasSubstr("the total grew by "));
  EXPECT_EQ(run("perfhost diff --fail-above 10").status, 0);
  EXPECT_EQ(run("perfhost diff --fail-total-above 300").status, 0);
  EXPECT_EQ(run("perfhost diff --fail-total-above 50 -c wdiff:3,1").status, 0);
  EXPECT_EQ(run("perfhost diff --fail-total-above 0 perf.data perf.data.old").status, 0);
  expect_failure("perfhost diff --fail-total-above -1", "not negative");
  expect_failure("perfhost diff --fail-total-above 1 --format html -q", "has no use for");
}

TEST_F(DiffTotals, ChildrenCountASampleOnceForEachName) {
  record("perf.data.old", {{{load, main}, 800}, {{overload, parse, main}, 200}});
  record("perf.data",
         {{{load, main}, 400}, {{load, parse, main}, 400}, {{overload, parse, main}, 200}});
  EXPECT_THAT(lines_of("perfhost diff --children -s sym --format csv"),
              ElementsAre("event,baseline,delta,symbol", "cpu-clock,20.0000,40.0000,parse",
                          "cpu-clock,100.0000,0.0000,main", "cpu-clock,80.0000,0.0000,load"));
  EXPECT_EQ(run("perfhost diff --fail-above 5").status, 0);
  EXPECT_THAT(run("perfhost diff --children --fail-above 5").err,
              HasSubstr("parse grew by 40.00%"));
  // The binomial error of 20% and 60% of 1,000 samples each.
  EXPECT_THAT(output_of("perfhost diff --children --noise"), HasSubstr("+-3.92%"));
}

using DiffOfRuns = PhasesSandbox;

TEST_F(DiffOfRuns, FailsThreeTimesTheWorkAndPassesTheSame) {
  const auto record = "perfhost record -q" + every_fault + "-o ";
  output_of(record + "one phases late 2000; " + record + "again phases late 2000; " + record +
            "three phases late 6000");
  EXPECT_EQ(run("perfhost diff --fail-total-above 5 one again").status, 0);
  EXPECT_EQ(run("perfhost diff --fail-above 5 one three").status, 0);
  EXPECT_EQ(run("perfhost diff --fail-total-above 5 one three").status, 2);
}

}  // namespace
}  // namespace perfhost::test
