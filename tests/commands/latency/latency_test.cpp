#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::Ge;
using ::testing::Le;

const std::string program = "$BUILD/tests/latency/timed-calls";

class Latency : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (with_tracefs().empty()) GTEST_SKIP() << "needs root, and uprobes";
  }

  struct Truth {
    std::vector<double> inside;
    std::vector<double> outside;
  };

  // The program's lines go to a file, and its exit status must be 0.
  Outcome time(const std::string& options, const std::string& scene,
               const std::string& path = program) const {
    auto outcome = run("perfhost latency " + options + " -- " + path + " " + scene +
                       " >out && grep -E '^[0-9]+ [0-9]+$' out >truth");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
  }

  Truth truth() const {
    Truth all;
    std::istringstream lines(read("truth"));
    for (double inside = 0, outside = 0; lines >> inside >> outside;) {
      all.inside.push_back(inside);
      all.outside.push_back(outside);
    }
    std::ranges::sort(all.inside);
    std::ranges::sort(all.outside);
    return all;
  }

  json tables() const {
    return json::parse(output_of("perfhost latency -i perf.data --format json"))["tables"];
  }
  json summary() const { return tables()[0]["rows"][0]; }

  void expect_true_times(std::size_t calls) const {
    const auto [inside, outside] = truth();
    const auto shown = summary();
    ASSERT_EQ(inside.size(), calls);
    ASSERT_EQ(shown["calls"], calls);
    for (const auto& [name, percent] :
         {std::pair("median_ns", 50U), {"p90_ns", 90}, {"p99_ns", 99}, {"longest_ns", 100}}) {
      const std::size_t index = (calls * percent + 99) / 100 - 1;
      EXPECT_THAT(shown[name].get<double>(),
                  AllOf(Ge(0.995 * inside[index]), Le(1.005 * outside[index])))
          << name;
    }
  }
};

TEST_F(Latency, TimesTheCallsOfAllThreads) {
  EXPECT_THAT(time("serve", "threads").err, Not(HasSubstr("warning")));
  expect_true_times(400);
  EXPECT_THAT(read("out"), ContainsRegex("Calls +Median +p90 +p99 +Longest +Total +Function"));
  const auto all = tables();
  long calls = 0;
  for (const auto& row : all[1]["rows"]) calls += row["calls"].get<long>();
  EXPECT_EQ(calls, 400);
  EXPECT_GT(all[1]["rows"].back()["below_ns"], all[0]["rows"][0]["longest_ns"]);
  EXPECT_EQ(samples_by("symbol"), (Counts{{"[.] shop::serve", 400}}));
}

TEST_F(Latency, FollowsAFork) {
  time("shop::serve", "processes");
  expect_true_times(2);
}

TEST_F(Latency, TimesDeepRecursionAndCountsItsTimeOnce) {
  time("descend", "recursion");
  expect_true_times(300);
  EXPECT_EQ(summary()["total_ns"], summary()["longest_ns"]);
}

TEST_F(Latency, LeavesOutCallsThatDoNotReturn) {
  for (const auto& [function, scene] :
       {std::pair("may_throw", "exceptions"), {"may_jump", "longjmp"}, {"hands_on", "tail"}}) {
    EXPECT_THAT(time(function, scene).err, HasSubstr("left out 10 calls")) << scene;
    expect_true_times(10);
  }
}

TEST_F(Latency, TakesNoOtherCallsReturnForThatOfATailCall) {
  time("hands_on", "tail-and-direct");
  EXPECT_EQ(summary()["calls"], 0);
}

TEST_F(Latency, FindsALibrarysFunctionAndFollowsATailCallIntoIt) {
  EXPECT_THAT(time("in_library", "library").err, HasSubstr("libtimed-library.so"));
  expect_true_times(1);
  time("hands_to_library", "tail-to-library");
  expect_true_times(1);
}

TEST_F(Latency, TakesAJumpToTheEntryForNoCall) {
  EXPECT_THAT(time("loops_to_entry", "loop").err, Not(HasSubstr("left out")));
  expect_true_times(1);
}

TEST_F(Latency, TellsFibersApart) {
  time("yields", "fibers");
  expect_true_times(2);
}

TEST_F(Latency, FollowsGoroutinesAndTheirStacks) {
  if (run("go version").status != 0) GTEST_SKIP() << "go is not installed";
  output_of(
      "GOFLAGS= GOCACHE=$BUILD/tests/go-cache go build -o app "
      "$SOURCE/tests/commands/latency/programs/goroutines.go");
  EXPECT_THAT(time("main.descend", "", "./app").err, Not(HasSubstr("left out")));
  expect_true_times(160);
  expect_failure("perfhost latency main.descend --slower-than 1ms ./app", "goroutine");
}

// The program stops the recorder for a while, so a buffer of one page overflows.
TEST_F(Latency, PairsNothingAcrossLostRecords) {
  write("flood.sh",
        "(for turn in 1 2 3 4; do kill -STOP $PPID; sleep 0.02; kill -CONT $PPID; "
        "sleep 0.01; done) & " +
            program + " flood; wait");
  EXPECT_THAT(time("tiny -m 1 -x " + program, "flood.sh", "sh").err, HasSubstr("lost"));
  const auto shown = summary();
  EXPECT_THAT(shown["calls"].get<long>(), AllOf(Ge(1), Le(29'999)));
  EXPECT_LE(shown["longest_ns"].get<double>(), truth().outside.back());
}

TEST_F(Latency, KeepsOnlyTheSamplesInsideSlowCalls) {
  time("request --slower-than 390ms", "requests");
  expect_true_times(12);
  double slow_time = 0;
  for (const double each : truth().outside) slow_time += each > 390e6 ? each : 0;
  const auto where = tables()[2];
  EXPECT_NEAR(where["period"].get<double>(), slow_time, 0.03 * slow_time);
  const auto stacks = lines_of("perfhost export --format folded -o -");
  EXPECT_THAT(stacks, ::testing::Contains(ContainsRegex("_start;.*main;.*request;slow_work")));
  EXPECT_THAT(stacks, ::testing::Contains(ContainsRegex("_start;.*main;.*request;slow_wait")));
  EXPECT_THAT(stacks, ::testing::Each(Not(HasSubstr("between_requests"))));
  output_of("perfhost export -o page.html && perfhost diff perf.data perf.data");
}

TEST_F(Latency, KeepsTheCallersIfAsked) {
  time("-g may_throw", "exceptions");
  EXPECT_THAT(lines_of("perfhost export --format folded -o -"),
              ElementsAre(ContainsRegex("_start;.*main;.*may_throw [0-9]+")));
  if (part_needs_perf()) {
    EXPECT_EQ(lines_of("perf script -F comm -G").size(), 10);
  }
}

TEST_F(Latency, AttachesToAProcessWhoseProgramIsGone) {
  output_of("cp " + program +
            " app; ./app server & until grep -q timed-library /proc/$!/maps; do sleep 0.01; done; "
            "rm app; perfhost latency serve -p $! -- sleep 0.5; touch stop; wait $!");
  EXPECT_GE(summary()["calls"], 1);
  EXPECT_GE(summary()["median_ns"], 1'000'000);
}

TEST_F(Latency, LeavesNothingBehindEvenWhenKilled) {
  write("kill.sh",
        "probes() { grep -c \"/proc/$pid/fd\" /sys/kernel/tracing/uprobe_events; }\n" + program +
            " server & server=$!\n"
            "until grep -q timed-library /proc/$server/maps; do sleep 0.01; done\n"
            "for signal in TERM KILL; do\n"
            "  setsid perfhost latency serve -p $server >/dev/null & pid=$!\n"
            "  until test -s perf.data.*/probes.data; do sleep 0.02; done\n"
            "  test $(probes) -gt 0 && echo probed; kill -$signal -$pid; wait $pid\n"
            "  for turn in $(seq 500); do test $(probes) = 0 && break; sleep 0.02; done\n"
            "  probes; ls -d perf.data*\n"
            "done; touch stop; wait $server");
  EXPECT_THAT(lines_of(with_tracefs() + "sh kill.sh"),
              ElementsAre("probed", "0", "perf.data", "probed", "0", "perf.data"));
}

TEST_F(Latency, LooksInAScriptsInterpreterAndGivesItsStatus) {
  write("inner", "#!/usr/bin/env bash\nexit 3");
  write("outer", "#!./inner");
  const auto outcome = run("chmod +x inner outer; perfhost latency free -- ./outer");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, HasSubstr("Median"));
}

TEST_F(Latency, SaysWhatItCannotTime) {
  const auto expect_refusal = [&](const std::string& options, const std::string& message) {
    expect_failure("perfhost latency " + options + " -- " + program + " loop", message);
  };
  expect_refusal("may_trow", "may_throw");
  expect_refusal("nap", "always inlined");
  expect_refusal("strlen", "indirect function");
  expect_refusal("hands_to_pointer", "jump through a pointer");
  expect_refusal("serve --slower-than 10", "--slower-than");
  expect_failure("perfhost latency serve", "nothing to time");
  expect_failure("perfhost record -q true; perfhost latency -i perf.data", "no timed calls");
  expect_failure(as_ordinary_user() + "perfhost latency malloc true", "root");
}

}  // namespace
}  // namespace perfhost::test
