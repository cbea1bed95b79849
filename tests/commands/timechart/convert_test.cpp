// `data convert`
#include <nlohmann/json.hpp>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"
#include "support/traced_recording.hpp"

namespace perfhost::test {
namespace {

using Json = nlohmann::json;

class Convert : public Sandbox {
 protected:
  Convert() {
    recording.with_stacks = true;
    recording.name(0, 1, "a\"b");
    recording.function(0x1000, "outer");
    recording.function(0x2000, "inner");
    recording.sample({.time = 50, .ip = 0x2010, .cpu = 3, .in_kernel = true, .callers = {0x1008}});
    recording.fork(60, 2, 2, 1);
    write("perf.data", recording.file());
  }
  Json converted(const std::string& options = "") const {
    return Json::parse(output_of("perfhost data convert --to-json - " + options));
  }

  SyntheticRecording recording;
};

TEST_F(Convert, WritesEachSampleWithItsStack) {
  const auto json = converted();
  EXPECT_EQ(json["linux-perf-json-version"], 1);
  EXPECT_EQ(json["headers"]["data-size"], recording.data_size());
  EXPECT_FALSE(json.contains("records"));
  ASSERT_EQ(json["samples"].size(), 1);
  auto sample = json["samples"][0];
  for (auto& frame : sample["callchain"]) frame.erase("dso");
  EXPECT_EQ(sample, R"({"timestamp": 50, "pid": 1, "tid": 1, "cpu": 3, "comm": "a\"b", "callchain":
      [{"ip": "0x2010", "symbol": "inner"}, {"ip": "0x1008", "symbol": "outer"}]})"_json);
}

TEST_F(Convert, AddsOtherRecordsAndWallClockTimes) {
  EXPECT_EQ(converted("--all")["records"].back()["type"], "FORK");
  expect_failure("perfhost data convert --tod --to-json out", "made with -k");
  recording.feature(29, CustomRecording::words({CustomRecording::pair(1, 1), 9000, 20}));
  write("perf.data", recording.file());
  const auto json = converted("--tod --all");
  EXPECT_EQ(json["samples"][0]["timestamp"], 9030);
  EXPECT_EQ(json["records"].back()["timestamp"], 9040);
}

TEST_F(Convert, KeepsAFieldFromHidingTheSamplesOwnKeys) {
  TracedRecording traced({TracedRecording::wakeup});
  traced.add_about(TracedRecording::wakeup, 1, 0, {"waker", 5}, {"woken", 6});
  write("perf.data", traced.bytes());
  const auto sample = converted()["samples"][0];
  EXPECT_EQ(sample["pid"], 5);
  EXPECT_EQ(sample["field_pid"], "6");
  EXPECT_EQ(sample["field_comm"], "woken");
}

TEST_F(Convert, ReplacesAFileOnlyWhenForcedAndNeverTheRecording) {
  write("out", "earlier");
  expect_failure("perfhost data convert --to-json out", "-f replaces it");
  EXPECT_EQ(read("out"), "earlier");
  EXPECT_THAT(run("perfhost data convert -f --to-json out").err, HasSubstr("(1 samples) ]"));
  EXPECT_EQ(Json::parse(read("out")), converted());
  expect_failure("perfhost data convert -f --to-json perf.data", "would replace the recording");
  expect_failure("perfhost data convert", "--to-json FILE");
}

using LiveConvert = LiveSandbox;

TEST_F(LiveConvert, AgreesWithPerf) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  output_of(R"(set -e
      perf record -q -e faults:u -c 1 --sample-cpu known-counts
      perf data convert --to-json theirs
      perfhost data convert --to-json ours)");
  auto ours = Json::parse(read("ours"));
  auto theirs = Json::parse(read("theirs"));
  EXPECT_EQ(ours["headers"], theirs["headers"]);
  ASSERT_EQ(ours["samples"].size(), theirs["samples"].size());
  std::size_t own_frames = 0;
  for (std::size_t index = 0; index < ours["samples"].size(); ++index) {
    auto& one = ours["samples"][index];
    auto& other = theirs["samples"][index];
    // The two find different names for the libraries, and perf 6.1 drops the CPU.
    if (other["callchain"][0].value("dso", "") == "known-counts") {
      EXPECT_EQ(one["callchain"], other["callchain"]);
      ++own_frames;
    }
    for (const char* key : {"timestamp", "pid", "tid", "comm"}) EXPECT_EQ(one[key], other[key]);
    EXPECT_EQ(one["callchain"][0]["ip"], other["callchain"][0]["ip"]);
  }
  EXPECT_GT(own_frames, 0);
}

}  // namespace
}  // namespace perfhost::test
