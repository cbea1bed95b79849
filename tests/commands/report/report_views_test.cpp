// Hierarchies, filters and groups: on a recording whose arithmetic can be done by hand, and beside
// perf on real ones.
#include <array>
#include <nlohmann/json.hpp>

#include "support/app_functions.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

constexpr std::uint64_t in_library = 0x70010;

std::string half_words(const std::vector<std::uint32_t>& values) {
  return {reinterpret_cast<const char*>(values.data()), 4 * values.size()};
}

class Views : public Sandbox {
 protected:
  //  Second  Thread  CPU  Period  Stack
  //  1       app     0    40      main > parse > copy
  //  2       app     0    20      main > draw > copy
  //  3       app     1    10      main > parse
  //  4       helper  1    25      main > draw > copy
  //  5       helper  1     5      a nameless place in user space
  Views() {
    recording.with_stacks = true;
    recording.event_names = {"cycles", "faults"};
    recording.name(0, 1, "app");
    recording.name(0, 20, "helper");
    recording.map(0, 20, 0x70000, 0x3000, "/nowhere/lib.so");
    for (const auto& [address, name] : std::map<std::uint64_t, std::string>{
             {in_main, "main"}, {in_parse, "parse<a, b>"}, {in_draw, "draw"}, {in_copy, "copy"}}) {
      recording.function(address - 0x10, name);
    }
    const std::array<std::uint64_t, 2> span = {second, 5 * second};
    recording.feature(21, {reinterpret_cast<const char*>(span.data()), sizeof(span)});
    add({.ip = in_copy, .period = 40, .callers = {in_parse, in_main}});
    add({.ip = in_copy, .period = 20, .callers = {in_draw, in_main}});
    add({.ip = in_parse, .period = 10, .cpu = 1, .callers = {in_main}});
    add({.ip = in_copy,
         .pid = 20,
         .tid = 20,
         .period = 25,
         .cpu = 1,
         .callers = {in_draw, in_main}});
    add({.ip = in_library, .pid = 20, .period = 5, .cpu = 1});
  }

  void add(SyntheticSample sample) {
    sample.time = time += second;
    sample.in_kernel = sample.ip != in_library;
    recording.sample(sample);
    write("perf.data", recording.file());
  }

  Lines report(const std::string& options) const {
    return lines_of("perfhost report -g none " + options);
  }
  Lines flat(const std::string& options) const { return report("--no-children " + options); }

  SyntheticRecording recording;
  std::uint64_t time = 0;
};

TEST_F(Views, AHierarchyIsIndentedAndAddsUp) {
  EXPECT_THAT(output_of("perfhost report --hierarchy -g none -n -s comm,cpu,sym"), HasSubstr(R"(
#       Overhead       Samples  Command / CPU / Symbol
# ..............  ............  ......................
#
    70.00%             3        app
       60.00%             2        000
          60.00%             2        [k] copy
       10.00%             1        001
          10.00%             1        [k] parse<a, b>
    30.00%             2        helper
       30.00%             2        001
          25.00%             1        [k] copy
           5.00%             1        [.] 0x0000000000000010
)"));
  EXPECT_THAT(
      report("--hierarchy -s '{comm,cpu},sym' --percent-limit 20"),
      ElementsAre("60.00% app 000", "60.00% [k] copy", "30.00% helper 001", "25.00% [k] copy"));
  EXPECT_THAT(
      lines_of("perfhost report --hierarchy -s sym,comm --comms helper --symbols copy -g folded"),
      ElementsAre("85.00% [k] copy", "25.00% helper", "25.00% main;draw;copy"));
  expect_failure("perfhost report --hierarchy -s '{comm,sym'", "do not pair up");
  expect_failure("perfhost report --hierarchy -F sample", "cannot be combined");
}

TEST_F(Views, AHierarchyPutsMeasuresFirstAndIndentsNumbersLikeNames) {
  EXPECT_THAT(output_of("perfhost report --hierarchy -g none -s dso_size,sample,comm"),
              HasSubstr(R"(
    95.00%             4     256
       70.00%             3     app
)"));
}

TEST_F(Views, AHierarchyKeepsItsShapeInOtherFormats) {
  EXPECT_THAT(report("--hierarchy -s comm,cpu --comms app --format csv"),
              ElementsAre("event,level,overhead,comm,cpu", "cycles,1,70.0000,app,",
                          "cycles,2,60.0000,app,0", "cycles,2,10.0000,app,1"));
  EXPECT_THAT(report("--hierarchy -s comm,cpu --comms nobody --format csv"),
              ElementsAre("event,level,overhead,comm,cpu"));
  EXPECT_THAT(lines_of("perfhost --plugin $BUILD/sdk/examples/markdown.so report --hierarchy "
                       "-s comm,cpu --comms helper --format markdown | tail -n +3"),
              ElementsAre("| 30.00% | helper | |", "| 30.00% | helper | 1 |"));
  const auto rows = nlohmann::json::parse(
      output_of("perfhost report --hierarchy -s comm,cpu,sym --format json"))["tables"][0]["rows"];
  ASSERT_EQ(rows.size(), 2);
  EXPECT_FALSE(rows[0].contains("cpu"));
  EXPECT_EQ(rows[0]["children"][1]["children"][0]["symbol"], "parse<a, b>");
}

TEST_F(Views, ParentsKeepTheirWholeShareUnderAFilter) {
  EXPECT_THAT(report("--hierarchy -s comm,sym --symbols 'parse<a, b>'"),
              ElementsAre("70.00% app", "10.00% [k] parse<a, b>"));
  EXPECT_THAT(report("--hierarchy -s comm,sym --symbols 'parse<a, b>' --percentage relative"),
              ElementsAre("100.00% app", "14.29% [k] parse<a, b>"));
  EXPECT_THAT(report("--hierarchy -s sym,comm --comms helper --percent-limit 10"),
              ElementsAre("85.00% [k] copy", "25.00% helper"));
}

TEST_F(Views, FiltersOnThreadsAndCodeKeepTheWhole) {
  for (const std::string filter : {"--comms helper", "--pid 20", "--tid 20,99"}) {
    EXPECT_THAT(flat("-s sym " + filter),
                ElementsAre("25.00% [k] copy", "5.00% [.] 0x0000000000000010"))
        << filter;
  }
  EXPECT_THAT(flat("-s comm --symbols copy --percentage relative"),
              ElementsAre("70.59% app", "29.41% helper"));
  EXPECT_THAT(flat("-s comm -d /nowhere/lib.so"), ElementsAre("5.00% helper"));
  for (const auto* saved : {"\xef\xbb\xbf parse<a, b> \r\n\r\n0x10", "parse<a, b>\r0x10\r",
                            "\"parse<a, b>\",,\r\n0x10,,\r\n,,\r\n"}) {
    write("names", saved);
    EXPECT_THAT(flat("-s comm -S file://names"), ElementsAre("10.00% app", "5.00% helper"));
  }
  write("names", {"\xff\xfe"
                  "a\0",
                  4});
  expect_failure("perfhost report -S file://names", "not UTF-8");
  write("names", "\r\n");
  expect_failure("perfhost report -S file://names", "has no names");
  EXPECT_THAT(flat("-s comm -S 'operator<<,draw,parse<a, b>,operator>>'"),
              ElementsAre("10.00% app"));
  EXPECT_THAT(flat("-s comm -U"), ElementsAre("73.68% app", "26.32% helper"));
  // One name takes the place of its column, but only for people.
  EXPECT_THAT(output_of("perfhost report -c app -s comm,cpu"),
              ::testing::ContainsRegex("# comm: app\n.*Self  CPU\n"));
  EXPECT_THAT(flat("-c app -s comm,cpu --format csv"), ::testing::Contains("cycles,60.0000,app,0"));
}

TEST_F(Views, AFilterOnCodeChoosesAmongTheRowsOfCallers) {
  EXPECT_THAT(report("-s sym -S 'draw,parse<a, b>'"),
              ElementsAre("50.00% 10.00% [k] parse<a, b>", "45.00% 0.00% [k] draw"));
  EXPECT_THAT(report("-s sym -S draw,main -c app --percentage relative"),
              ElementsAre("100.00% 0.00% [k] main", "28.57% 0.00% [k] draw"));
}

TEST_F(Views, TimesAndCpusNarrowTheWhole) {
  EXPECT_THAT(flat("-s comm -C 1"), ElementsAre("75.00% helper", "25.00% app"));
  const auto periods = [&](const std::string& ranges) {
    return flat("-F period -s time --time-quantum 1s --time '" + ranges + "' | cut -c1-15");
  };
  EXPECT_THAT(periods("2,3"), ElementsAre("20", "10"));
  EXPECT_THAT(periods(",1.5 4.000000001,"), ElementsAre("40", "5"));
  EXPECT_THAT(periods("0%-50%"), ElementsAre("40", "20"));
  EXPECT_THAT(periods("50%/2"), ElementsAre("10", "25", "5"));
  EXPECT_THAT(periods("10%/1,75%-80%"), ElementsAre("40", "25"));
  EXPECT_THAT(run("perfhost report --time 8,9").err, HasSubstr("no samples of those times"));
  for (const std::string wrong : {"3,2", "x", "60%/2", "50%-10%", "nan%", "1.0000000001,"}) {
    expect_failure("perfhost report --time " + wrong, "option --time");
  }
}

TEST_F(Views, SettingsMayBeInCapitals) {
  write("lower",
        "[report]\nsort_order = comm,overhead,sym,time\nchildren = no\n[hist]\npercentage = "
        "relative\n"
        "[call-graph]\nprint-type = folded\norder = caller\n[sort]\ntime-quantum = 10ms\n"
        "[guest]\nside = both\n");
  const std::string report = " perfhost report --comms app,other";
  const auto lower = output_of("PERF_CONFIG=lower" + report);
  EXPECT_NE(lower, output_of(report));
  EXPECT_EQ(output_of("tr a-z A-Z <lower >upper; PERF_CONFIG=upper" + report), lower);
}

TEST_F(Views, StacksGiveParentsAndCanBeCut) {
  EXPECT_THAT(flat("-s comm -p '^(draw|main)$'"),
              ElementsAre("50.00% app main", "25.00% helper draw", "20.00% app draw",
                          "5.00% helper [other]"));
  EXPECT_THAT(flat("-s parent -x -p parse"), ElementsAre("50.00% parse<a, b>"));
  expect_failure("perfhost report -p '('", "option --parent");
  EXPECT_THAT(report("-s sym --max-stack 2 -S main,draw"),
              ElementsAre("45.00% 0.00% [k] draw", "10.00% 0.00% [k] main"));
  EXPECT_THAT(lines_of("perfhost report --no-children -s sym -S 'parse<a, b>' -g folded,address"),
              ::testing::Contains("10.00% parse<a, b> +16;main +16"));
}

TEST_F(Views, ColumnsCanBeAddedAndSized) {
  EXPECT_THAT(flat("-s comm --show-cpu-utilization --show-total-period -n -w 0,0,0,0,0,4"),
              ElementsAre("70.00% 70.00% 0.00% 3 70 app", "30.00% 25.00% 5.00% 2 30 help"));
  EXPECT_THAT(flat("-s symbol_size,dso_size,addr,cgroup -c helper"),
              ElementsAre("25.00% 256 256 0x4010 N/A", "5.00% unknown 12288 0x70010 N/A"));
  EXPECT_THAT(report("--hierarchy -s comm,sym -S copy -c helper --show-cpu-utilization"),
              ElementsAre("30.00% 25.00% 5.00% helper", "25.00% 25.00% 0.00% [k] copy"));
  recording.feature(7, half_words({2, 2}));
  recording.feature(13, half_words({0, 0, 0, 3, 0, 5}));
  write("perf.data", recording.file());
  EXPECT_THAT(flat("-s socket"), ElementsAre("60.00% 003", "40.00% 005"));
}

TEST_F(Views, AWideCharacterTakesTwoColumns) {
  recording.name(0, 30, "wörk 日本");
  add({.ip = in_main, .pid = 30, .tid = 30, .period = 100});
  const std::string command = "perfhost report -g none --no-children -s comm,cpu ";
  EXPECT_THAT(output_of(command), HasSubstr("  wörk 日本  000\n"));
  EXPECT_THAT(output_of(command), HasSubstr("  app        000\n"));
  EXPECT_THAT(output_of(command + "-w 0,8"), HasSubstr("  wörk 日   000\n"));
  EXPECT_THAT(output_of(command + "-t , -w 0,8"), HasSubstr(",wörk 日本,000\n"));
}

TEST_F(Views, AGroupsEventsStandSideBySide) {
  add({.ip = in_draw, .period = 3, .event = 1});
  add({.ip = in_copy, .period = 1, .event = 1});
  const Lines together = {"85.00% 25.00% [k] copy", "10.00% 0.00% [k] parse<a, b>",
                          "5.00% 0.00% [.] 0x0000000000000010", "0.00% 75.00% [k] draw"};
  EXPECT_EQ(flat("-s sym").size(), 5);
  EXPECT_EQ(flat("-s sym --group"), together);
  recording.feature(17, half_words({1, 8}) + std::string("both\0\0\0\0", 8) + half_words({0, 2}));
  write("perf.data", recording.file());
  EXPECT_EQ(flat("-s sym"), together);
  EXPECT_EQ(flat("-s sym --no-group").size(), 5);
  EXPECT_EQ(flat("-s cpu --format csv").at(0), "event,overhead:cycles,overhead:faults,cpu");
  EXPECT_THAT(output_of("perfhost report"), HasSubstr("of events 'both { cycles, faults }'"));
}

TEST_F(Views, SettingsAreDefaults) {
  write(".perfconfig",
        "[report]\nchildren = false\nsort_order = comm\npercent-limit = "
        "50\n[call-graph]\nprint-type = folded\norder = caller\nthreshold = 30\n");
  EXPECT_THAT(lines_of("perfhost report"),
              ElementsAre("70.00% app", "40.00% main;parse<a, b>;copy"));
  EXPECT_THAT(report("--children -s cpu --percent-limit 0"),
              ElementsAre("60.00% 60.00% 000", "40.00% 40.00% 001"));
}

class RealViews : public LiveSandbox {
 protected:
  // Rows of equal weight may come in any order.
  void expect_perf_agrees(const std::string& options) const {
    const auto command =
        " report --stdio -g none " + options + " | grep -v 'no entry' | tr -s ' ' | sort";
    const auto ours = lines_of("perfhost" + command);
    EXPECT_FALSE(ours.empty()) << options;
    EXPECT_EQ(ours, lines_of("perf" + command)) << options;
  }
};

TEST_F(RealViews, EqualPerfs) {
  if (!has_perf_6_1()) GTEST_SKIP() << "needs perf 6.1";
  output_of("perf record -q -e faults:u -c 1 -g sh -c 'tree-fp; known-counts faults 77'");
  for (const auto* options :
       {"--hierarchy -s comm,dso -n", "--hierarchy -s '{comm,dso},sym' --dsos tree-fp",
        "--hierarchy -s dso,comm --comms tree-fp --percentage relative",
        "--hierarchy --percent-limit 5",
        "--no-children --dsos tree-fp --percentage relative --show-total-period",
        "--no-children -s comm,dso --comms sh,tree-fp --show-cpu-utilization",
        "--no-children -s sym -x -p '::left|::right'", "--no-children -s comm,dso --time 0%-50%",
        "--no-children -s dso,dso_size -w 10,30", "-s comm,sym --no-inline --percent-limit 10"}) {
    expect_perf_agrees(options);
  }
  output_of("perf record -q -e '{faults,minor-faults}:Su' -c 10 tree-fp");
  expect_perf_agrees("-s dso -n --show-total-period");
  expect_perf_agrees("--hierarchy -s comm,dso");
}

TEST_F(RealViews, ShowSourceLinesInChainsAndInFull) {
  output_of("perfhost record -q -e faults:u -c 1 -g tree-fp");
  const std::string report = "perfhost report --no-children -S tree::touch -s srcline ";
  EXPECT_THAT(output_of(report + "-g folded,0,caller,srcline,branch,count"),
              ::testing::ContainsRegex("\n300 [^\n]*;main call_tree.cpp:[0-9]+;tree::left "
                                       "call_tree.cpp:[0-9]+;tree::touch call_tree.cpp:"));
  EXPECT_THAT(lines_of(report + "-g none --full-source-path").at(0),
              ::testing::ContainsRegex("% /.*tests/support/programs/call_tree.cpp:"));
}

}  // namespace
}  // namespace perfhost::test
