// Switches, parts of names, sockets, and other small options of the commands that read samples.
#include "support/app_functions.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class Choice : public Sandbox {
 protected:
  enum Event : std::uint8_t { cycles, begin, end };

  // The periods of `cycles` are powers of two, so their sum says which were counted.
  Choice() {
    recording.event_names = {"cycles", "begin", "end"};
    recording.name(0, 1, "app");
    recording.function(in_main - 0x10, "main");
    recording.function(in_parse - 0x10, "parse_line");
    recording.function(in_draw - 0x10, "draw_line");
    add({.ip = in_main, .period = 1});
    add({.ip = in_main, .event = begin});
    add({.ip = in_parse, .period = 2, .cpu = 1});
    add({.ip = in_draw, .event = end});
    add({.ip = in_parse, .period = 4});
    add({.ip = in_draw, .event = end});
    add({.ip = in_main, .event = begin});
    add({.ip = in_draw, .period = 8, .cpu = 1});
    add({.ip = in_main, .period = 16});
  }

  void add(SyntheticSample sample) {
    sample.time = time += second;
    sample.in_kernel = true;
    recording.sample(sample);
    write("perf.data", recording.file());
  }

  Lines periods(const std::string& options) const {
    return lines_of("perfhost report -F period " + options);
  }

  SyntheticRecording recording;
  std::uint64_t time = 0;
};

TEST_F(Choice, SwitchesKeepWhatLiesBetweenTheirEvents) {
  EXPECT_THAT(periods("--switch-on begin --switch-off end"), ElementsAre("26"));
  EXPECT_THAT(periods("--switch-on begin"), ElementsAre("30", "2"));
  EXPECT_THAT(periods("--switch-off end"), ElementsAre("3", "1"));
  EXPECT_THAT(periods("--switch-on end --switch-off end"), ElementsAre("4"));
  EXPECT_THAT(periods("--switch-on begin --switch-off end --show-on-off-events"),
              ElementsAre("26", "2", "1"));
  expect_failure("perfhost report --switch-on begun", "--switch-on: unknown event 'begun'");
}

TEST_F(Choice, ASwitchIsHeededWhereOtherFiltersHideIt) {
  EXPECT_THAT(periods("--switch-on begin --switch-off end --time 2.5,"), ElementsAre("26"));
  EXPECT_THAT(periods("--switch-on begin --switch-off end --cpu 1"), ElementsAre("10"));
}

TEST_F(Choice, ScriptIsSwitchedAsInPerf) {
  const std::string script = " script -F period,event --switch-on begin --switch-off end";
  EXPECT_THAT(lines_of("perfhost" + script), ElementsAre("2 cycles:", "8 cycles:", "16 cycles:"));
  if (!part_needs_perf()) return;
  for (const auto& command : {script, script + " --show-on-off-events"})
    EXPECT_EQ(lines_of("perfhost" + command), lines_of("perf" + command));
}

TEST_F(Choice, PartOfANameChoosesRowsAndLeavesTheirShares) {
  const Lines expected = {"25.81% [k] draw_line", "19.35% [k] parse_line", "100.00% [k] draw_line"};
  EXPECT_EQ(lines_of("perfhost report -s sym --symbol-filter _li"), expected);
  EXPECT_EQ(lines_of("perfhost report _li -s sym"), expected);
  EXPECT_THAT(run("perfhost report absent").err, HasSubstr("has 'absent' in its name"));
  expect_failure("perfhost report one two", "only one symbol");
}

TEST_F(Choice, ASocketIsItsCpus) {
  expect_failure("perfhost report --socket-filter 0", "does not say which sockets");
  const auto numbers = [](const std::vector<std::uint32_t>& values) {
    return std::string(reinterpret_cast<const char*>(values.data()), 4 * values.size());
  };
  recording.feature(7, numbers({2, 2}));
  recording.feature(13, numbers({0, 0, 0, 0, 0, 3}));
  write("perf.data", recording.file());
  EXPECT_THAT(periods("--socket-filter 3"), ElementsAre("10"));
  expect_failure("perfhost report --socket-filter 1", "no CPU of the recording is in socket 1");
  expect_failure("perfhost report --socket-filter 3 -C 0", "no CPU of --cpu");
}

TEST_F(Choice, AnyEventOfAGroupMayOrderItsRows) {
  const std::string report = "perfhost report --group -s sym --group-sort-idx ";
  EXPECT_THAT(lines_of(report + "0").front(), HasSubstr("main"));
  EXPECT_THAT(lines_of(report + "2").front(), HasSubstr("draw_line"));
  EXPECT_THAT(run(report + "3").err, HasSubstr("no group has an event 3"));
}

TEST_F(Choice, LargeSharesAreColouredOnRequest) {
  const std::string report = "perfhost report -s sym ";
  EXPECT_THAT(output_of(report + "--stdio-color always"),
              HasSubstr("\033[31m  54.84%\033[m  [k] main"));
  EXPECT_EQ(output_of(report + "--stdio-color"), output_of(report + "--stdio-color=always"));
  for (const auto* options : {"", "--stdio-color never", "--stdio-color auto", "--stdio-color -t ,",
                              "--stdio-color --format csv"})
    EXPECT_THAT(output_of(report + options), Not(HasSubstr("\033"))) << options;
}

TEST_F(Choice, TimesMayHaveNanoseconds) {
  EXPECT_EQ(lines_of("perfhost report -F time").front(), "1.000000");
  EXPECT_EQ(lines_of("perfhost report -F time --ns").front(), "1.000000000");
}

TEST_F(Choice, OtherNamesAndHabitsChangeNothing) {
  for (const auto& [command, same] : std::vector<std::pair<std::string, std::string>>{
           {"report -H", "report --hierarchy"},
           {"report --showcpuutilization", "report --show-cpu-utilization"},
           {"report -m --demangle-kernel", "report"},
           {"report -D --disable-order", "report -D"},
           {"annotate -D --modules --demangle-kernel", "report -D"},
           {"script --demangle-kernel", "script"},
           {"diff -m perf.data perf.data", "diff perf.data perf.data"},
           {"diff -D perf.data perf.data", "report -D; perfhost report -D"}})
    EXPECT_EQ(output_of("perfhost " + command), output_of("perfhost " + same)) << command;
  expect_failure("perfhost report --no-modules", "cannot be turned off");
}

TEST_F(Choice, TheKernelsNamesAreDemangled) {
  recording.function(in_copy - 0x10, "_ZN6kernel4copyEv");
  add({.ip = in_copy});
  EXPECT_EQ(samples_by("sym", "--demangle-kernel")["[k] kernel::copy"], 1);
}

}  // namespace
}  // namespace perfhost::test
