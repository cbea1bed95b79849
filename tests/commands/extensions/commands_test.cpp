#include <linux/perf_event.h>

#include <nlohmann/json.hpp>

#include "known_stacks.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;

constexpr std::uint16_t in = 0;
constexpr std::uint16_t out = PERF_RECORD_MISC_SWITCH_OUT;
constexpr std::uint16_t preempted = out | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

void add_switch(SyntheticRecording& recording, std::uint64_t time, std::uint64_t pid,
                std::uint16_t kind) {
  const std::array<std::uint64_t, 4> thread_time_cpu_id = {pid << 32 | pid, time, 0, 100};
  recording.record(
      PERF_RECORD_SWITCH, kind,
      {reinterpret_cast<const char*>(&thread_time_cpu_id), sizeof(thread_time_cpu_id)});
}

using PluginCommands = KnownStacks;

TEST_F(PluginCommands, ChangesComeBetweenTheSamples) {
  SyntheticRecording recording;
  recording.name(1, 7, "shell", true);
  recording.sample({.time = 2, .pid = 7});
  recording.fork(3, 8, 8, 7);
  add_switch(recording, 4, 7, out);
  add_switch(recording, 5, 8, in);
  recording.name(6, 8, "tool", true);
  recording.map(7, 8, 4096, 8192, "/bin/tool", 512);
  recording.sample({.time = 8, .pid = 8});
  recording.name(9, 8, "worker");
  add_switch(recording, 10, 8, preempted);
  recording.exit(11, 8);
  write("perf.data", recording.file());
  EXPECT_THAT(
      lines_of(extended + "changes"),
      ElementsAre("1 exec 7 shell", "2 sample", "3 fork 8 shell other 7", "4 out 7 shell",
                  "5 in 8 shell", "6 exec 8 tool", "7 mapping 8 tool /bin/tool 4096+8192@512",
                  "8 sample", "9 rename 8 worker", "10 preempted 8 worker", "11 exit 8 worker"));
  EXPECT_THAT(lines_of(extended + "changes --no-wanted"), ElementsAre("2 sample", "8 sample"));
}

TEST_F(PluginCommands, ChangesNeedNoSamples) {
  SyntheticRecording recording;
  recording.name(1, 7, "shell");
  write("perf.data", recording.file());
  EXPECT_THAT(lines_of(extended + "changes"), ElementsAre("1 rename 7 shell"));
}

TEST_F(PluginCommands, AnAddressIsLocatedAsOfAnyTime) {
  SyntheticRecording recording;
  recording.name(1, 1, "app");
  recording.map(10, 1, 0x1000, 0x1000, "/first.so");
  recording.map(20, 1, 0x1000, 0x1000, "/second.so", 0x100);
  recording.name(30, 1, "next", true);
  recording.sample({.time = 40});
  write("perf.data", recording.file());
  EXPECT_THAT(lines_of(extended + "locate 1010 25 45 15 20"),
              ElementsAre("/second.so 272", "[unknown] 4112", "/first.so 16", "/second.so 272"));
}

// The times add up to 115 in copy, 21 in parse and 74 in idle.
TEST_F(PluginCommands, TheFirstMeasureGivesTheSharesAndTheOrder) {
  const auto rows = nlohmann::json::parse(
      output_of(extended + "group --measures --format json"))["tables"][0]["rows"];
  std::vector<std::tuple<std::string, int, int, int>> sums;
  for (const auto& row : rows)
    sums.emplace_back(row["symbol"], row["samples"], row["times"], row["twos"]);
  EXPECT_THAT(sums, ElementsAre(std::tuple("copy", 13, 115, 26), std::tuple("idle", 4, 74, 8),
                                std::tuple("parse", 3, 21, 6)));
  EXPECT_NEAR(rows.at(0)["overhead"].get<double>(), 100.0 * 115 / 210, 0.01);
}

TEST_F(PluginCommands, MeasuresHaveChildrenAndChains) {
  EXPECT_THAT(lines_of(extended + "group --measures --children"),
              Contains(ContainsRegex("^64.76% 0.00% .* main$")));
  EXPECT_THAT(lines_of(extended + "group --measures --chains folded,0,caller,period"),
              ::testing::IsSupersetOf(
                  {"81 main;walk;walk;walk;copy", "19 main;draw;copy", "15 main;parse;copy"}));
}

TEST_F(PluginCommands, GroupHasTheChainsOfReport) {
  const auto chains_of = [&](const std::string& command) {
    std::map<std::string, nlohmann::json> chains;
    const auto document = nlohmann::json::parse(output_of(extended + command + " --format json"));
    for (const auto& row : document["tables"][0]["rows"])
      chains[row["symbol"]] = row.at("call_chains");
    return chains;
  };
  EXPECT_EQ(chains_of("group --chains graph,0,callee"),
            chains_of("report --no-children -s sym -g graph,0,callee"));
  EXPECT_THAT(lines_of(extended + "group --chains folded,0,caller,count --hide walk"),
              Contains("6 main;copy"));
  EXPECT_THAT(output_of(extended + "group"), Not(HasSubstr("main")));
  expect_failure(extended + "group --chains sideways", "sideways");
}

TEST_F(PluginCommands, ATableInPartsIsTheWholeTable) {
  for (const std::string format : {"text", "csv", "json"}) {
    const auto command = extended + "squares --format " += format;
    const auto whole = output_of(command);
    EXPECT_THAT(whole, HasSubstr("of 7"));
    for (const auto* length : {"1", "3", "7"})
      EXPECT_EQ(output_of(command + " --part " + length), whole) << format << length;
  }
}

TEST_F(PluginCommands, AFormatThatKnowsNoPartsShowsEachAsATable) {
  EXPECT_THAT(lines_of(extended + "squares --format row-count --part 3"),
              ElementsAre("3 rows", "3 rows", "1 rows"));
}

TEST_F(PluginCommands, PluginsDefineAnInterfaceOfTheirOwn) {
  const auto outcome = run(extended + "sensors");
  EXPECT_EQ(outcome.out, "thermometer 21\n");
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(output_of(extended + "sensors -l warm"), "warm 21\n");
  EXPECT_THAT(lines_of("perfhost plugins check $BUILD/tests/extensions/plugins/thermometer.so"),
              ElementsAre("acme.sensor/1 thermometer ok", "option/1 --label ok"));
}

TEST_F(PluginCommands, TheExampleSumsWaits) {
  SyntheticRecording recording;
  recording.with_stacks = true;
  recording.name(0, 1, "app");
  recording.function(0x1000, "sleep");
  recording.function(0x2000, "spin");
  const auto wait = [&](std::uint64_t start, std::uint64_t end, std::uint64_t ip,
                        std::uint16_t kind) {
    recording.sample({.time = start - 1, .ip = ip, .in_kernel = true});
    add_switch(recording, start, 1, kind);
    add_switch(recording, end, 1, in);
  };
  wait(100, 150, 0x1000, out);
  wait(200, 220, 0x2000, preempted);
  wait(300, 330, 0x1000, out);
  write("perf.data", recording.file());
  EXPECT_THAT(lines_of(extended + "waits -i perf.data -s sym"),
              ElementsAre("80.00% 2 80 0 [k] sleep", "20.00% 1 20 20 [k] spin"));
}

using MeasuringCommands = LiveSandbox;

TEST_F(MeasuringCommands, ALiveRecordingHasEveryFault) {
  EXPECT_THAT(lines_of(extended + "live-faults tree-optimised"),
              Contains(ContainsRegex(",400,.*tree::touch$")));
  EXPECT_THAT(lines_of("ls"), ::testing::IsEmpty());
}

TEST_F(MeasuringCommands, ALiveRecordingTellsOfFailures) {
  EXPECT_EQ(run(extended + "live-faults sh -c 'exit 3'").status, 3);
  expect_failure(extended + "live-faults ./absent", "absent");
  expect_failure(extended + "live-faults -e fauls true", "fauls");
}

TEST_F(MeasuringCommands, CountersCountEveryFault) {
  const auto lines = lines_of(extended + "count-faults faults:u,minor-faults:u 500");
  EXPECT_THAT(lines, ElementsAre(::testing::MatchesRegex("faults:u 50[0-9]"),
                                 ::testing::MatchesRegex("minor-faults:u 50[0-9]")));
  expect_failure(extended + "count-faults fauls 1", "fauls");
}

TEST_F(MeasuringCommands, OptionsArePassedOnToRecord) {
  output_of(extended + "record-faults -o mine --call-graph fp -c 100 tree-fp");
  EXPECT_THAT(output_of("perfhost evlist -v -i mine.data"),
              ::testing::AllOf(ContainsRegex("sample_freq }: 100,"), HasSubstr("CALLCHAIN")));
  EXPECT_THAT(output_of(extended + "help record-faults"), HasSubstr("--call-graph"));
  EXPECT_THAT(lines_of(extended + "--complete=--call record-faults"), Contains("--call-graph"));
  expect_failure(extended + "record-faults -c many true", "many");
}

TEST_F(MeasuringCommands, TheExampleMeasuresASleep) {
  if (run("perfhost stat -e context-switches:k true").status != 0)
    GTEST_SKIP() << "the kernel may not be sampled";
  const auto rows = nlohmann::json::parse(
      output_of(extended + "waits --format json sleep 0.2"))["tables"][0]["rows"];
  EXPECT_EQ(rows.at(0)["comm"], "sleep");
  EXPECT_GT(rows.at(0)["waited"].get<double>(), 0.19e9);
}

}  // namespace
}  // namespace perfhost::test
