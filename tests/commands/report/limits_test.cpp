// Files that are hostile, or that change under the reader.
#include <zstd.h>

#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using Hostile = Sandbox;

TEST_F(Hostile, PathsThatAreFifosOrDevicesBlockNoReader) {
  output_of("mkfifo fifo jit-1.dump; ln -s fifo link");
  SyntheticRecording recording;
  recording.with_stacks = true;
  std::uint64_t start = 0;
  for (const auto& path :
       {folder / "fifo", folder / "link", folder / "jit-1.dump", folder / "/dev/zero",
        folder / "/dev/random", folder / "/dev/full", folder}) {
    start += 0x1000;
    recording.map(1, 1, start, 0x1000, path);
    recording.sample({.time = 2, .ip = start, .callers = {start + 9}});
  }
  write("perf.data", recording.file());
  for (const std::string command :
       {"report -s sym,srcline", "script -F +srcline,+srccode", "annotate", "buildid-list",
        "inject -b --jit -i perf.data -o copy", "export -o page.html", "doctor perf.data",
        "buildid-cache -M perf.data", "archive perf.data"}) {
    EXPECT_LE(run("timeout 60 perfhost " + command).status, 1) << command;
  }
  EXPECT_EQ(lines_of("perfhost script -G -F ip").size(), 7);
}

TEST_F(Hostile, ARecordingThatShrinksGivesWhatWasRead) {
  SyntheticRecording recording;
  for (std::uint64_t time = 1; time <= 400'000; ++time) {
    recording.sample({.time = time});
    if (time % 1000 == 0) recording.end_round();
  }
  write("perf.data", recording.file());
  const auto outcome = run("perfhost script | { read -r; truncate -s 5000 perf.data; wc -l; }");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("truncated"));
  EXPECT_GT(std::stol(outcome.out), 0);
}

class UnderOneGigabyte : public Sandbox {
 protected:
  void SetUp() override {
    if (run(cap + "perfhost version").status != 0)
      GTEST_SKIP() << "a sanitizer needs more addresses";
  }

  // `count` copies of the records, in a few bytes each.
  void write_bomb(const std::string& records, int count) {
    std::string frame(ZSTD_compressBound(records.size()), '\0');
    frame.resize(ZSTD_compress(frame.data(), frame.size(), records.data(), records.size(), 1));
    for (int copy = 0; copy < count; ++copy)
      recording.record(83, 0, CustomRecording::words({frame.size()}) + frame);
    write("perf.data", recording.bytes());
  }

  const std::string cap = "ulimit -v 1000000; ";
  CustomRecording recording;
};

TEST_F(UnderOneGigabyte, RecordsThatInflatePastItAreRead) {
  recording.event("cycles", {});
  std::string samples;
  for (std::uint64_t index = 0; index < 100'000; ++index) {
    // Each goes back in time, which costs the most to put in order.
    samples += CustomRecording::words({CustomRecording::pair(PERF_RECORD_SAMPLE, 2 | 40 << 16), 100,
                                       0x10, CustomRecording::pair(5, 5), 9 - index % 8});
  }
  write_bomb(samples, 280);
  EXPECT_THAT(lines_of(cap + "perfhost report -F sample -s comm"),
              ElementsAre(::testing::StartsWith("28000000")));
}

TEST_F(UnderOneGigabyte, SizesThatAFileClaimsAreRefused) {
  SyntheticRecording plain;
  plain.sample({.time = 1});
  const auto huge = CustomRecording::words({std::uint64_t{1} << 36});
  write("events.data", plain.file().replace(32, 8, huge));
  expect_failure("truncate -s 80G events.data; " + cap + "perfhost report -i events.data",
                 "events.data");

  // A zstd frame that claims to hold 64 GiB.
  plain.feature(
      208, std::string("PHSYMBOL\x01\x28\xb5\x2f\xfd\xe0") + huge + CustomRecording::words({1}));
  write("symbols.data", plain.file());
  EXPECT_THAT(run(cap + "perfhost report -i symbols.data").err, HasSubstr("over 256 MiB"));

  EXPECT_THAT(run("truncate -s 80G .perfconfig; " + cap + "perfhost evlist -i symbols.data").err,
              HasSubstr("over 1 MiB"));
}

TEST_F(UnderOneGigabyte, AHugeJitMapIsLeftUnread) {
  SyntheticRecording jit;
  jit.map(1, 1, 0x1000, 0x1000, "//anon");
  jit.sample({.time = 2, .ip = 0x1000});
  write("perf.data", jit.file());
  write("root/tmp/perf-1.map", "1000 10 compiled\n");
  const auto script = cap + "perfhost script -F ip,sym --symfs root";
  EXPECT_THAT(lines_of(script), ElementsAre("1000 compiled"));
  EXPECT_THAT(lines_of("truncate -s 80G root/tmp/perf-1.map; " + script),
              ElementsAre("1000 [unknown]"));
}

}  // namespace
}  // namespace perfhost::test
