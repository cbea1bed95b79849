// What report and script print for a recording whose arithmetic can be done by hand.
#include <nlohmann/json.hpp>

#include "support/app_functions.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class Output : public Sandbox {
 protected:
  //  50  main > parse > copy      30  main > draw > copy
  //  15  main > parse > parse      5  main > draw           (in another thread, on CPU 1)
  Output() {
    recording.with_stacks = true;
    recording.event_names = {"cycles", "faults"};
    recording.name(0, 1, "app");
    recording.name(0, 20, "helper");
    for (const auto& [address, name] : std::map<std::uint64_t, std::string>{
             {in_main, "main"}, {in_parse, "parse"}, {in_draw, "draw"}, {in_copy, "copy"}}) {
      recording.function(address - 0x10, name);
    }
    add({.ip = in_copy, .period = 25, .callers = {in_parse, in_main}});
    add({.ip = in_copy, .period = 25, .callers = {in_parse, in_main}});
    add({.ip = in_copy, .period = 30, .callers = {in_draw, in_main}});
    add({.ip = in_parse, .period = 15, .callers = {in_parse, in_main}});
    add({.ip = in_draw, .pid = 20, .period = 5, .cpu = 1, .callers = {in_main}});
  }

  void add(SyntheticSample sample) {
    sample.time = time += 1'000'000'001;
    sample.in_kernel = true;
    recording.sample(sample);
    write("perf.data", recording.file());
  }

  Lines report(const std::string& options) const { return lines_of("perfhost report " + options); }

  SyntheticRecording recording;
  std::uint64_t time = 0;
};

TEST_F(Output, ReportHasPerfsLayout) {
  EXPECT_EQ(output_of("perfhost report --stdio --no-children -n -s comm,sym"),
            R"(#
# Total Lost Samples: 0
#
# Samples: 5  of event 'cycles'
# Event count (approx.): 100
#
# Overhead       Samples  Command  Symbol
# ........  ............  .......  .........
#
    80.00%             3  app      [k] copy
            |
            ---copy
               |          
               |--50.00%--parse
               |          main
               |          
                --30.00%--draw
                          main

    15.00%             1  app      [k] parse
            |
            ---parse
               parse
               main

     5.00%             1  helper   [k] draw
            |
            ---draw
               main



)");
}

TEST_F(Output, ChildrenCountRecursionOnce) {
  EXPECT_THAT(report("-s sym -g none"),
              ElementsAre("100.00% 0.00% [k] main", "80.00% 80.00% [k] copy",
                          "65.00% 15.00% [k] parse", "35.00% 5.00% [k] draw"));
}

TEST_F(Output, ChainStyles) {
  const auto chains = [&](const std::string& style) {
    return lines_of("perfhost report --no-children -s cpu -g " + style + " | grep -v '|  *$'");
  };
  EXPECT_THAT(chains("folded,20"), ElementsAre("95.00% 000", "50.00% copy;parse;main",
                                               "30.00% copy;draw;main", "5.00% 001"));
  EXPECT_THAT(chains("folded,0,1,caller,count"),
              ElementsAre("95.00% 000", "2 main;parse;copy", "5.00% 001", "1 main;draw"));
  EXPECT_THAT(chains("flat,40,period"),
              ElementsAre("95.00% 000", "50", "copy", "parse", "main", "5.00% 001"));
  EXPECT_THAT(chains("graph,20,caller"),
              ElementsAre("95.00% 000", "|", "---main", "|--65.00%--parse", "| --50.00%--copy",
                          "--30.00%--draw", "copy", "5.00% 001"));
  EXPECT_THAT(chains("fractal,25,caller"),
              ElementsAre("95.00% 000", "|", "---main", "|--68.42%--parse", "| |--76.92%--copy",
                          "| --23.08%--[...]", "--31.58%--draw", "copy", "5.00% 001", "|",
                          "---main", "draw"));
  expect_failure("perfhost report -g fractl", "Did you mean: fractal?");
}

TEST_F(Output, KeysAndFields) {
  EXPECT_THAT(report("--no-children -g none -s pid,tid,cpu"),
              ElementsAre("95.00% 1:app 1 000", "5.00% 20:helper 20 001"));
  EXPECT_THAT(report("--no-children -g none -F sample,period,sym -t ';'"),
              ElementsAre("3;80;[k] copy", "1;15;[k] parse", "1;5;[k] draw"));
  EXPECT_THAT(report("--no-children -g none -F period -s sym"),
              ElementsAre("80 [k] copy", "5 [k] draw", "15 [k] parse"));
  EXPECT_THAT(report("--no-children -g none -s +tid -F +period").back(),
              "5.00% 5 helper draw [k] draw 20");
  EXPECT_EQ(output_of("perfhost report -q --no-children -g none -s comm -t p"),
            "95.00%pa..\n5.00%phel.er\n\n\n");
}

TEST_F(Output, AnEarlierNameIsWhole) {
  recording.name(++time, 30, "perf-exec");
  add({.ip = in_main, .pid = 30});
  recording.name(++time, 30, "ls", true);
  write("perf.data", recording.file());
  EXPECT_EQ(samples_by("comm").count("perf-exec"), 1);
  EXPECT_THAT(output_of("perfhost report"), HasSubstr("perf-exec"));
  EXPECT_THAT(output_of("perfhost report --format csv -t ';'"), HasSubstr(";perf-exec;"));
}

TEST_F(Output, EachEventHasItsOwnTable) {
  add({.ip = in_draw, .period = 3, .event = 1});
  EXPECT_THAT(report("--no-children -s comm --format csv"),
              ElementsAre("event,overhead,comm", "cycles,95.0000,app", "cycles,5.0000,helper",
                          "faults,100.0000,app"));
  EXPECT_THAT(report("--stats"),
              ::testing::IsSupersetOf({"TOTAL events: 12", "SAMPLE events: 6 (50.0%)",
                                       "faults stats:", "SAMPLE events: 1"}));
}

TEST_F(Output, JsonIsTypedAndNested) {
  recording.lost(time, 4);
  write("perf.data", recording.file());
  EXPECT_THAT(run("perfhost report").err, HasSubstr("4 samples were lost"));
  const auto parsed =
      nlohmann::json::parse(output_of("perfhost report --format json -n -s cpu,sym -g 40"));
  EXPECT_EQ(parsed["tables"][0]["lost_samples"], 4);
  EXPECT_EQ(parsed["tables"][0]["rows"][0], nlohmann::json::parse(R"({
      "overhead_children": 95.0, "overhead": 0.0, "samples": 0, "cpu": 0, "symbol": "main",
      "call_chains": [{"symbol": "main", "percent": 95.0, "children": [
          {"symbol": "parse", "percent": 65.0, "children": [
              {"symbol": "copy", "percent": 50.0, "children": []}]}]}]})"));
}

TEST_F(Output, OddNamesStayText) {
  recording.name(++time, 30, "=1+\"2\",\xff\033");
  add({.ip = in_main, .pid = 30, .period = 900});
  EXPECT_EQ(report("--no-children -s comm --format csv").at(1),
            "cycles,90.0000,\"'=1+\"\"2\"\",??\"");
  const auto parsed = nlohmann::json::parse(output_of("perfhost report --format json"));
  EXPECT_EQ(parsed["tables"][0]["rows"][0]["comm"], "=1+\"2\",??");
}

TEST_F(Output, RefusesWhatItWouldIgnore) {
  expect_failure("perfhost report -b", "has no branches");
  expect_failure("perfhost report --no-branch-stack -s mispredict", "cannot go with");
  expect_failure("perfhost script --itrace=d", "not supported");
  expect_failure("perfhost report --format csv -g graph", "cannot show call chains");
  expect_failure("perfhost report --format json --header", "cannot show a header");
  expect_failure("perfhost report --format json -t ,", "cannot show a field separator");
  expect_failure("perfhost report perf.data", "to read perf.data, give -i");
}

TEST_F(Output, HeaderTellsWhereItWasRecorded) {
  recording.text_feature(3, "far-away");
  write("perf.data", recording.file());
  for (const std::string command : {"perfhost report", "perfhost script"}) {
    const auto only = output_of(command + " --header-only");
    EXPECT_THAT(only, HasSubstr("# hostname : far-away\n"));
    EXPECT_THAT(only, HasSubstr("# event : name = faults, , id = { 101 }, type = 1, size = 128"));
    EXPECT_EQ(content_lines(only), Lines());
    EXPECT_THAT(output_of(command + " --header"), ::testing::StartsWith(only));
    EXPECT_EQ(lines_of(command + " --header"), lines_of(command));
  }
}

TEST_F(Output, ScriptHasPerfsLayout) {
  EXPECT_THAT(output_of("perfhost script"),
              ::testing::EndsWith("\n\nhelper    20 [001]     5.000000:          5 cycles: \n"
                                  "\t              10 draw+0x10 (draw)\n"
                                  "\t              10 main+0x10 (main)\n\n"));
  EXPECT_EQ(output_of("perfhost script -G --ns -F+pid,-period | tail -1"),
            "          helper    20/20    [001]     5.000000005: cycles:              3010 "
            "draw+0x10 (draw)\n");
  EXPECT_EQ(lines_of("perfhost script -F -ip -F tid,period").back(), "20 5");
  expect_failure("perfhost script -F +pid,tid", "either every field");
  expect_failure("perfhost script -F perid", "Did you mean: period");
}

}  // namespace
}  // namespace perfhost::test
