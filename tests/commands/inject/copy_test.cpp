#include <cstdlib>
#include <fstream>

#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class Copy : public Sandbox {
 protected:
  void SetUp() override {
    if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  }

  static SyntheticRecording two_events(SyntheticRecording recording) {
    recording.event_names = {"first", "second"};
    recording.name(1, 1, "program");
    for (std::uint64_t time = 1; time <= 300; ++time) {
      recording.sample({.time = time, .ip = time, .period = time, .event = time % 2});
      if (time % 100 == 0) recording.end_round();
    }
    return recording;
  }

  // Of "in", through files and pipes.
  void expect_same_samples(const std::string& fields, const Lines& expected) const {
    const auto script = " script -F " + fields;
    for (const std::string tool : {"perf", "perfhost"}) {
      const auto reader = tool + script;
      EXPECT_EQ(lines_of("perfhost inject -i in -o out && " + reader + " -i out"), expected);
      EXPECT_EQ(lines_of("cat in | perfhost inject -o out && " + reader + " -i out"), expected);
      // In a pipe, perf adds the symbol of a sample with branches.
      EXPECT_EQ(lines_of("cat in | perfhost inject | " + reader + " -i - | sed 's/ .unknown.$//'"),
                expected);
    }
  }
};

TEST_F(Copy, OfEveryFormIsReadByPerf) {
  write("in", two_events({}).file());
  const auto expected = lines_of("perf script -i in -F comm,event,period,ip");
  ASSERT_EQ(expected.size(), 300);
  for (int form = 0; form < 6; ++form) {
    SCOPED_TRACE(form);
    SyntheticRecording empty;
    empty.big_endian = form == 1 || form == 2;
    empty.first_version = form == 3;
    empty.attributes_size = form == 3 ? 72 : 144;
    auto recording = two_events(empty);
    if (form >= 4) recording.compress(form == 4 ? 81 : 83);
    write("in", form % 2 == 0 ? recording.pipe() : recording.file());
    expect_same_samples("comm,event,period,ip", expected);
  }
}

TEST_F(Copy, LeavesOutWhatPerfWouldStopAtOrMisread) {
  CustomRecording recording;
  recording.event("branches", {.sample_type = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT,
                               .branch_sample_type = PERF_SAMPLE_BRANCH_ANY | 1U << 19});
  recording.record(40, 0, "from a later kernel");
  recording.record(99, 0, "from a later perf");
  recording.sample(0, 1, 0x10, CustomRecording::words({1, 0x20, 0x30, 0, 777, 42}));
  write("in", recording.bytes());
  expect_same_samples("weight,ip", {"42 10"});
  EXPECT_THAT(run("perfhost inject -i in -o out").err,
              HasSubstr("1 records of the unknown type 99 were left out"));
}

TEST_F(Copy, TakesAnEventThatAPipeAnnouncesLate) {
  CustomRecording recording;
  recording.event("early", {});
  for (std::uint64_t time = 1; time < 20'000; ++time) recording.sample(0, time, 0x10);
  recording.event("late", {.config = 1});
  recording.sample(1, 20'000, 0x20);
  write("in", recording.bytes());
  for (const std::string copy : {"-o out", "> out"}) {
    EXPECT_THAT(
        lines_of("perfhost inject -i in " + copy + " && perf script -i out -F event,ip | tail -2"),
        ElementsAre("early: 10", "late: 20"));
  }
}

TEST_F(Copy, KeepsUnknownFeaturesInAFile) {
  auto recording = two_events({});
  recording.feature(40, "from a later perf");
  recording.feature(200, "of another tool");
  for (const auto& bytes : {recording.file(), recording.pipe()}) {
    write("in", bytes);
    output_of("perfhost inject -i in -o once && perfhost inject -i once -o out");
    const auto copy = read("out");
    EXPECT_THAT(copy, HasSubstr("from a later perf"));
    EXPECT_THAT(copy, HasSubstr("of another tool"));
    EXPECT_EQ(copy.at(72 + 40 / 8), 1);
    EXPECT_EQ(copy.at(72 + 200 / 8), 1);
    EXPECT_EQ(lines_of("perf script -i out -F ip").size(), 300);
  }
  const auto piped = run("perfhost inject -i out | perf script -i - -F ip");
  EXPECT_EQ(content_lines(piped.out).size(), 300);
  EXPECT_THAT(piped.err, HasSubstr("only a file would keep them: 40, 200"));
}

TEST_F(Copy, OfADamagedFileHasAllBeforeTheDamage) {
  const auto recording = two_events({});
  write("in", recording.file().substr(0, recording.data_offset() + recording.data_size() - 20));
  const auto outcome = run("perfhost inject -i in -o out && perf script -i out -F ip");
  EXPECT_THAT(outcome.err, HasSubstr("damaged"));
  EXPECT_EQ(content_lines(outcome.out).size(), 299);
}

TEST_F(Copy, NeverLosesTheEarlierFile) {
  write("out", "earlier");
  write("in", "this is no recording at all");
  expect_failure("perfhost inject -i in -o out", "not a perf.data recording");
  EXPECT_EQ(read("out"), "earlier");
  write("in", two_events({}).file());
  EXPECT_EQ(lines_of("perfhost inject -i in -o in && perf script -i in -F ip").size(), 300);
  EXPECT_EQ(read("in.old"), two_events({}).file());
}

TEST_F(Copy, OfEachRecordingOfTheCorpusIsReadByPerf) {
  const char* root = std::getenv("PERFHOST_CORPUS");
  if (root == nullptr) GTEST_SKIP() << "PERFHOST_CORPUS is not set";
  const auto corpus = std::filesystem::absolute(root);
  std::ifstream list(corpus / "samples.tsv");
  std::string name;
  for (std::size_t count = 0; list >> name >> count;) {
    SCOPED_TRACE(name);
    std::filesystem::copy_file(corpus / name, folder / "in",
                               std::filesystem::copy_options::overwrite_existing);
    const std::string script = " script -G --no-itrace --ns -F pid,tid,time,ip";
    const auto expected = lines_of("perfhost" + script + " -i in");
    EXPECT_EQ(expected.size(), count);
    EXPECT_TRUE(lines_of("perfhost inject -i in -o out && perf" + script + " -i out") == expected);
    if (name.find("intel_pt") != std::string::npos) {
      // perf cannot pass over a trace in a pipe. It finds a file's traces by their index.
      const std::string errors = "perf script --itrace=e -F ip 2>&1 -i ";
      EXPECT_EQ(lines_of(errors + "out"), lines_of(errors + "in"));
      continue;
    }
    EXPECT_TRUE(lines_of("perfhost inject -i in | perf" + script + " -i -") == expected);
  }
  EXPECT_FALSE(name.empty());
}

}  // namespace
}  // namespace perfhost::test
