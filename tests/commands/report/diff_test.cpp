#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class Diff : public Sandbox {
 protected:
  Diff() {
    record("perf.data.old", 0x1000, {{"copy", 500}, {"draw", 300}, {"gone", 150}, {"parse", 50}});
    record("perf.data", 0x9000, {{"copy", 960}, {"draw", 300}, {"new", 140}, {"parse", 600}});
  }

  // Each "build" has its functions at other addresses. A sample has a period of 1, and its address
  // as its time.
  void record(const std::string& path, std::uint64_t address, const Counts& samples,
              const std::string& event = "cycles") const {
    SyntheticRecording recording;
    recording.event_names = {event};
    recording.name(0, 1, "app");
    for (const auto& [name, count] : samples) {
      recording.function(address += 0x100, name);
      for (long sample = 0; sample < count; ++sample)
        recording.sample({.time = address, .ip = address, .in_kernel = true});
    }
    write(path, recording.file());
  }

  Lines diff(const std::string& options) const {
    return lines_of("perfhost diff -s sym " + options + " | sed 's/\\[k] //'");
  }
};

TEST_F(Diff, PutsTheLargestChangeOnTop) {
  EXPECT_THAT(diff(""), ElementsAre("5.00% +25.00% parse", "30.00% -15.00% draw",
                                    "15.00% -15.00% gone", "+7.00% new", "50.00% -2.00% copy"));
  EXPECT_THAT(diff("-c delta -b"),
              ElementsAre("5.00% +25.00% parse", "50.00% -2.00% copy", "30.00% -15.00% draw"));
  EXPECT_THAT(diff("-o 0 -b"),
              ElementsAre("50.00% -2.00% copy", "30.00% -15.00% draw", "5.00% +25.00% parse"));
}

TEST_F(Diff, ComputesRatiosAndWeightedDifferences) {
  EXPECT_THAT(
      diff("-c ratio -p -F"),
      ElementsAre("5.00% 50 12.000000 600 / 50 600 parse", "50.00% 500 1.920000 960 / 500 960 copy",
                  "30.00% 300 1.000000 300 / 300 300 draw", "15.00% 150 0.000000 0 / 150 0 gone",
                  "0 N/A 140 / 0 140 new"));
  EXPECT_THAT(diff("-c wdiff:2,1 -b -F"), ElementsAre("5.00% 500 (600 * 1) - (50 * 2) parse",
                                                      "50.00% -40 (960 * 1) - (500 * 2) copy",
                                                      "30.00% -300 (300 * 1) - (300 * 2) draw"));
  expect_failure("perfhost diff -c wdiff:1", "wdiff:W1,W2");
}

TEST_F(Diff, TakesSeveralFilesFiltersAndFormats) {
  record("third", 0, {{"copy", 1}, {"draw", 9}}, "cycles:u");
  EXPECT_THAT(
      diff("perf.data.old perf.data third -o 2 -S copy,draw --percentage relative --format csv"),
      ElementsAre("event,baseline,delta_1,delta_2,symbol", "cycles,62.5000,13.6905,-52.5000,copy",
                  "cycles,37.5000,-13.6905,52.5000,draw"));
  EXPECT_THAT(diff("third -S draw"), ElementsAre("30.00% +60.00% draw"));
  EXPECT_THAT(output_of("perfhost diff -q"), Not(HasSubstr("#")));
  expect_failure("perfhost diff -o 2", "there is no file 2");
  expect_failure("perfhost diff missing", "missing");
  expect_failure("perfhost diff -t .", "separator");
  expect_failure("perfhost diff -s sym,overhead_us", "cannot match rows by overhead_us");
}

TEST_F(Diff, TakesATimeForEachFile) {
  // "copy" ran at 0x1100 and 0x9100 ns, and "draw" 0x100 later.
  EXPECT_THAT(diff("--time ,0.000004608:0.000037120,0.000037120"),
              ElementsAre("62.50% +37.50% copy", "37.50% -37.50% draw"));
  EXPECT_THAT(diff("--time ,0.000004352: -b"), ElementsAre("100.00% -52.00% copy"));
  expect_failure("perfhost diff --time 1,:2,:3,", "one for each file");
}

TEST_F(Diff, PrefersTheEventOfTheSameName) {
  SyntheticRecording recording;
  recording.event_names = {"cycles:u", "cycles"};
  recording.function(0x1000, "copy");
  recording.sample({.ip = 0x1000, .event = 0, .in_kernel = true});
  recording.sample({.ip = 0x1000, .event = 1, .in_kernel = true});
  write("both", recording.file());
  EXPECT_THAT(diff("both perf.data -b --format csv"),
              ElementsAre("event,baseline,delta,symbol", "cycles,100.0000,-52.0000,copy"));
}

TEST_F(Diff, MarksNoiseAndFailsOnARegression) {
  // 1.96 * sqrt(50 * 50 / 1000 + 48 * 52 / 2000) = 3.79
  EXPECT_THAT(diff("--noise -S copy,parse"),
              ElementsAre("5.00% +25.00% +-2.42% parse", "50.00% -2.00% +-3.79% ~ copy"));
  const auto outcome = run("perfhost diff -s sym --fail-above 20");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("parse grew by 25.00%"));
  EXPECT_THAT(outcome.out, HasSubstr("+25.00%"));
  for (const auto& [gate, status] : Counts{{"24.9", 0},
                                           {"24.9 --no-noise", 2},
                                           {"25.1 --no-noise", 0},
                                           {"1 -S copy perf.data perf.data.old", 0},
                                           {"1 -S copy perf.data perf.data.old --noise", 0},
                                           {"1 -S copy perf.data perf.data.old --no-noise", 2},
                                           {"60 -c ratio -S copy", 2},
                                           {"90 -c ratio -S copy", 0},
                                           {"90 -c ratio -S copy --no-noise", 2},
                                           {"95 -c ratio -S copy --no-noise", 0}}) {
    EXPECT_EQ(run("perfhost diff --fail-above " + gate).status, status) << gate;
  }
  expect_failure("perfhost diff -c wdiff:-1,1 --fail-above 1", "positive");
}

TEST_F(Diff, FollowsItsSettings) {
  write(".perfconfig", "[diff]\ncompute = RATIO\norder = 0\n");
  EXPECT_EQ(diff("").at(0), "50.00% 1.920000 copy");
  EXPECT_EQ(diff("-c delta -o 1").at(0), "5.00% +25.00% parse");
}

using RealDiff = LiveSandbox;

TEST_F(RealDiff, MatchesRebuiltProgramsAsPerfDoes) {
  output_of(
      "cp $(which tree-fp) app; perfhost record -q -e faults:u -c 1 ./app\n"
      "rm app; cp $(which tree-optimised) app; perfhost record -q -e faults:u -c 1 sh -c './app; "
      "./app'");
  EXPECT_THAT(lines_of("perfhost diff -c ratio -p -S tree::touch"),
              ElementsAre(::testing::EndsWith(" 400 2.000000 800 app [.] tree::touch")));
  if (!has_perf()) GTEST_SKIP() << "the rest needs perf";
  output_of(
      "perf record -q -e faults:u -c 1 tree-fp; perf record -q -e faults:u -c 1 sh -c 'tree-fp; "
      "tree-fp'");
  for (const std::string method : {"delta-abs", "delta -F", "ratio -p", "wdiff:3,2"}) {
    const auto command =
        " diff -s dso -c " + method + " | grep -E 'tree-fp|libc.so|ld-linux' | tr -s ' ' | sort";
    EXPECT_EQ(lines_of("perfhost" + command), lines_of("perf" + command)) << method;
  }
}

}  // namespace
}  // namespace perfhost::test
