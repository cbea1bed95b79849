// What the formats hold beyond the costs of functions.
#include <nlohmann/json.hpp>

#include "known_recording.hpp"
#include "support/custom_recording.hpp"

namespace perfhost::test {
namespace {

using nlohmann::json;

class ExportFormats : public KnownRecording {
 protected:
  json document(const std::string& format, const std::string& options = "") const {
    return json::parse(output_of("perfhost export --format " + format + " " + options));
  }

  std::vector<json> json_lines() const {
    std::vector<json> all;
    for (const auto& line : lines_of("perfhost export --format jsonl"))
      all.push_back(json::parse(line));
    return all;
  }

  Lines slices() const {
    Lines all;
    const auto trace = document("trace-event");
    for (const auto& event : trace.at("traceEvents")) {
      if (event.at("ph") != "X") continue;
      all.push_back(json::array({event.at("name"), event.at("ts"), event.at("dur")}).dump());
    }
    return all;
  }

  // One thread, in which main calls walk, which calls itself.
  void write_recursion(const std::vector<std::uint64_t>& times) const {
    SyntheticRecording result;
    result.with_stacks = true;
    result.function(0x1000, "walk");
    result.function(0x2000, "main");
    for (const std::uint64_t time : times) {
      result.sample({.time = time,
                     .ip = 0x1000,
                     .period = 1000,
                     .in_kernel = true,
                     .callers = {0x1004, 0x2004}});
    }
    write("perf.data", result.file());
  }
};

TEST_F(ExportFormats, JsonLinesAreWholeSamples) {
  const auto lines = json_lines();
  ASSERT_EQ(lines.size(), 15);
  auto sample = lines[10];
  EXPECT_EQ(sample.at("stack").at(1).at("symbol"), "main");
  EXPECT_EQ(sample.at("stack").at(0).at("file"), sample.at("file"));
  EXPECT_EQ(sample.at("stack").at(0).at("function"), sample.at("function"));
  sample.erase("function");
  sample.erase("stack");
  sample.erase("file");
  EXPECT_EQ(sample, json({{"event", "cycles:u"},
                          {"time", 1'011'000'000},
                          {"cpu", 0},
                          {"pid", 2},
                          {"tid", 2},
                          {"thread", "my tool"},
                          {"period", 10},
                          {"ip", "0x5000"},
                          {"symbol", awkward_name}}));
}

TEST_F(ExportFormats, SlicesEndWhereTheThreadSlept) {
  write_recursion({10'000, 11'000, 12'000, 13'010, 50'000});
  EXPECT_THAT(slices(),
              ElementsAre(R"(["main",9.0,4.0])", R"(["walk",9.0,4.0])", R"(["walk",9.0,4.0])",
                          R"(["main",49.0,1.0])", R"(["walk",49.0,1.0])", R"(["walk",49.0,1.0])"));
  write_recursion({0});
  expect_failure("perfhost export -o a.trace.json", "have no times");
}

TEST_F(ExportFormats, CallgrindChargesRecursionOnce) {
  write_recursion({1, 2});
  EXPECT_THAT(lines_of("perfhost export --format callgrind | grep -A1 ^calls | grep -v -e --"),
              ElementsAre("calls=2 0", "0 2000", "calls=2 0", "0 2000"));
}

TEST_F(ExportFormats, SeveralEventsStayApart) {
  const auto firefox = document("firefox").at("threads");
  ASSERT_EQ(firefox.size(), 3);
  EXPECT_EQ(firefox[2].at("name"), "app (faults)");
  EXPECT_EQ(firefox[2].at("tid"), "1.1");
  EXPECT_EQ(firefox[2].at("samples").at("time"), json({11.0, 12.0, 13.0, 14.0}));
  EXPECT_EQ(document("speedscope").at("profiles").at(2).at("name"), "app 1/1, faults");
  EXPECT_THAT(output_of("perfhost export --format callgrind"),
              HasSubstr("events: cyclesu faults\nsummary: 110 4\n"));
  EXPECT_THAT(run("perfhost export --format trace-event").err, HasSubstr("only cycles:u"));
  if (run("go tool -n pprof").status != 0) GTEST_SKIP() << "go tool pprof is not installed";
  output_of("perfhost export -o out.pb.gz");
  EXPECT_THAT(output_of("go tool pprof -top -sample_index=faults out.pb.gz"),
              HasSubstr("of 4ns total"));
  EXPECT_THAT(output_of("go tool pprof -top -tagfocus='thread=my tool' out.pb.gz"),
              HasSubstr("accounting for 10ns, "));
}

TEST_F(ExportFormats, AreWellFormedWithoutSamples) {
  EXPECT_EQ(document("firefox", "--pid 9").at("threads"), json::array());
  EXPECT_EQ(document("speedscope", "--pid 9").at("profiles"), json::array());
  EXPECT_EQ(document("trace-event", "--pid 9").at("traceEvents"), json::array());
  EXPECT_THAT(output_of("perfhost export --format callgrind --pid 9"), HasSubstr("summary: 0\n"));
  output_of("perfhost export --format pprof --pid 9 | gzip -t");
}

TEST_F(ExportFormats, EndStacksWhereTheSampleWas) {
  CustomRecording custom;
  custom.event("cycles", {.sample_period = 1, .sample_type = PERF_SAMPLE_CALLCHAIN});
  custom.sample(0, 1, 0x10, CustomRecording::words({3, PERF_CONTEXT_USER, 0x20, 0x30}));
  custom.sample(0, 2, 0x20, CustomRecording::words({3, PERF_CONTEXT_USER, 0x20, 0x30}));
  custom.sample(0, 3, 0x20, CustomRecording::words({0}));
  write("perf.data", custom.bytes());
  EXPECT_THAT(lines_of("perfhost export --format folded"),
              ElementsAre(":5;[unknown] 1", ":5;[unknown];[unknown] 1",
                          ":5;[unknown];[unknown];[unknown] 1"));
}

TEST_F(ExportFormats, HoldTheFieldsOfRealTracepoints) {
  if (!record_tracepoints()) GTEST_SKIP() << "tracepoints cannot be recorded here";
  const auto lines = json_lines();
  ASSERT_EQ(lines.size(), 6);
  EXPECT_EQ(lines[0].at("fields").at("filename"), R"(./it's"\)");
  EXPECT_EQ(lines[2].at("fields").at("args").at(0), 1);
  EXPECT_EQ(lines[2].at("fields").at("id"), SYS_getpgid);

  const auto instant = document("trace-event").at("traceEvents").at(2);
  EXPECT_EQ(instant.at("name"), "raw_syscalls:sys_enter");
  EXPECT_EQ(instant.at("args"), lines[2].at("fields"));

  const auto firefox = document("firefox");
  const std::size_t text = firefox.at("threads").at(1).at("markers").at("data").at(1).at("fields");
  EXPECT_THAT(firefox.at("shared").at("stringArray").at(text).get<std::string>(),
              HasSubstr("NR " + std::to_string(SYS_getpgid) + " (1, "));
}

}  // namespace
}  // namespace perfhost::test
