// Every form of the file format, and damage to it.
#include <unistd.h>

#include <algorithm>
#include <random>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

constexpr std::size_t sample_size = 56;

class Reading : public Sandbox {
 protected:
  // The second CPU's buffer comes last, but holds the mapping that the first one's samples need.
  void add_two_cpus() {
    recording.name(0, 1, "app");
    recording.sample({.time = 3000, .ip = 0x1010, .period = 7});
    recording.sample({.time = 5000, .ip = 0x1020, .period = 9});
    recording.map(2000, 1, 0x1000, 0x1000, "/no/app");
    recording.sample({.time = 4000, .ip = 0x1030, .period = 8, .cpu = 1});
  }

  void expect_two_cpus(const std::string& bytes) const {
    write("perf.data", bytes);
    for (const auto* command : {"perfhost script", "cat perf.data | perfhost script -i -"}) {
      const auto outcome = run(command);
      EXPECT_EQ(outcome.err, "");
      EXPECT_THAT(content_lines(outcome.out),
                  ElementsAre("app 1 [000] 0.000003: 7 cpu-clock: 1010 [unknown] (/no/app)",
                              "app 1 [001] 0.000004: 8 cpu-clock: 1030 [unknown] (/no/app)",
                              "app 1 [000] 0.000005: 9 cpu-clock: 1020 [unknown] (/no/app)"));
    }
  }

  void add_samples(std::uint64_t count) {
    for (std::uint64_t time = 1; time <= count; ++time)
      recording.sample({.time = time, .ip = time});
  }

  Lines owners() const {
    write("perf.data", recording.file());
    return lines_of("perfhost script -F comm,tid,ip,dso | awk '{print $1, $2, $4}'");
  }

  SyntheticRecording recording;
};

TEST_F(Reading, EveryByteOrderVersionAndAttributeSize) {
  for (const bool big_endian : {false, true}) {
    for (const bool first_version : {false, true}) {
      for (const std::uint32_t size : {64, 128, 200}) {
        SCOPED_TRACE(::testing::PrintToString(std::tuple(big_endian, first_version, size)));
        recording = {};
        recording.big_endian = big_endian;
        recording.first_version = first_version;
        recording.attributes_size = size;
        add_two_cpus();
        expect_two_cpus(recording.file());
        expect_two_cpus(recording.pipe());
      }
    }
  }
}

TEST_F(Reading, SkipsUnknownRecordsAndFeatures) {
  recording.record(50, 0, "from a later kernel");
  recording.record(200, 0, "from a later tool");
  recording.feature(150, "unknown");
  add_two_cpus();
  expect_two_cpus(recording.file());
  expect_two_cpus(recording.pipe());
}

TEST_F(Reading, CompressedRecordsOfBothTypes) {
  for (const std::uint32_t type : {81, 83}) {
    recording = {};
    add_samples(30'000);
    write("plain.data", recording.file());
    recording.compress(type);
    write("packed.data", recording.file());
    const auto expected = output_of("perfhost script --ns -i plain.data");
    EXPECT_EQ(std::ranges::count(expected, '\n'), 30'000);
    EXPECT_TRUE(output_of("perfhost script --ns -i packed.data") == expected);
  }
}

TEST_F(Reading, OrdersAcrossRoundsAndBlocks) {
  constexpr std::uint64_t round = 10'000;
  for (std::uint64_t start = round; start <= 5 * round; start += round) {
    // The odd times lag half a round behind the even ones.
    for (const std::uint64_t first : {start, start - round / 2 + 1}) {
      for (auto time = first; time < first + round; time += 2) recording.sample({.time = time});
    }
    recording.end_round();
  }
  write("perf.data", recording.file());
  const auto times = lines_of("perfhost script --ns -F time");
  EXPECT_EQ(times.size(), 5 * round);
  EXPECT_TRUE(std::ranges::is_sorted(times));
}

TEST_F(Reading, FollowsForkExecAndExit) {
  recording.name(1, 1, "shell");
  recording.map(2, 1, 0x1000, 0x1000, "/no/shell");
  recording.fork(3, 2, 2, 1);
  recording.fork(4, 1, 3, 1);
  recording.map(5, 1, 0x5000, 0x1000, "/no/late");
  recording.sample({.time = 6, .ip = 0x1000, .pid = 2});
  recording.sample({.time = 7, .ip = 0x5000, .pid = 2});
  recording.sample({.time = 8, .ip = 0x5000, .pid = 1, .tid = 3});
  recording.name(9, 2, "tool", true);
  recording.map(10, 2, 0x8000, 0x1000, "/no/tool");
  recording.sample({.time = 11, .ip = 0x1000, .pid = 2});
  recording.exit(12, 2);
  recording.sample({.time = 13, .ip = 0x8000, .pid = 2});
  recording.fork(14, 2, 2, 1);
  recording.sample({.time = 15, .ip = 0x8000, .pid = 2});
  recording.sample({.time = 16, .ip = 0x1000, .pid = 9});
  EXPECT_THAT(owners(), ElementsAre("shell 2 (/no/shell)", "shell 2 ([unknown])",
                                    "shell 3 (/no/late)", "tool 2 ([unknown])", "tool 2 (/no/tool)",
                                    "shell 2 ([unknown])", ":9 9 ([unknown])"));
}

TEST_F(Reading, ALaterMappingSplitsAnEarlierOne) {
  recording.map(1, 1, 0x1000, 0x3000, "/no/wide", 0x10000);
  recording.sample({.time = 2, .ip = 0x2000});
  recording.map(3, 1, 0x2000, 0x1000, "/no/narrow");
  for (const std::uint64_t ip : {0x1fff, 0x2000, 0x3000}) recording.sample({.time = 4, .ip = ip});
  write("perf.data", recording.file());
  EXPECT_EQ(samples_by("dso,sym"), (Counts{{"wide|[.] 0x0000000000011000", 1},
                                           {"wide|[.] 0x0000000000010fff", 1},
                                           {"narrow|[.] 0x0000000000000000", 1},
                                           {"wide|[.] 0x0000000000012000", 1}}));
}

TEST_F(Reading, AnyTruncationGivesTheWholeSamplesAndOneWarning) {
  add_samples(4);
  const auto bytes = recording.file();
  for (std::size_t size = recording.data_offset(); size < bytes.size(); size += 7) {
    write("perf.data", bytes.substr(0, size));
    const auto outcome = run("perfhost script");
    const auto whole = std::min<std::size_t>((size - recording.data_offset()) / sample_size, 4);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(content_lines(outcome.out).size(), whole) << size;
    EXPECT_EQ(content_lines(outcome.err).size(), 1) << size;
    if (whole == 4) continue;
    const auto offset = recording.data_offset() + whole * sample_size;
    EXPECT_THAT(outcome.err, HasSubstr("at offset " + std::to_string(offset) + " "));
  }
}

TEST_F(Reading, StopsAtADamagedRecord) {
  add_samples(5);
  const std::size_t offset = recording.data_offset() + 3 * sample_size;
  for (const char filler : {'\0', '\xff'}) {
    write("perf.data", recording.file().replace(offset, 8, 8, filler));
    const auto outcome = run("perfhost script");
    EXPECT_EQ(content_lines(outcome.out).size(), 3);
    EXPECT_THAT(content_lines(outcome.err),
                ElementsAre(HasSubstr("at offset " + std::to_string(offset))));
    EXPECT_EQ(run("perfhost script -q").err, "");
  }
}

TEST_F(Reading, RandomDamageNeverCrashes) {
  recording.with_stacks = true;
  add_two_cpus();
  recording.function(0x9000, "made");
  recording.fork(6000, 2, 2, 1);
  recording.sample({.time = 7000, .ip = 0x9000, .in_kernel = true, .callers = {0x9010}});
  std::mt19937 random(1);
  for (int turn = 0; turn < 300; ++turn) {
    auto bytes = turn % 2 == 0 ? recording.file() : recording.pipe();
    for (int left = 3; left != 0; --left)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    write("perf.data", bytes);
    EXPECT_LE(run("timeout 20 perfhost report --header").status, 1) << "turn " << turn;
  }
}

TEST_F(Reading, NamesWhatIsNoRecording) {
  write("empty", "");
  write("text", "These are some notes, and no recording at all.\n");
  write("stub", recording.file().substr(0, 60));
  expect_failure("perfhost report -i empty", "empty is empty");
  expect_failure("perfhost report -i text", "text is not a perf.data recording");
  expect_failure("perfhost report -i stub", "truncated");
  expect_failure("perfhost report -i .", "is a folder");
  expect_failure("perfhost report -i absent", "cannot open absent: No such file");
  expect_failure("perfhost report", "run 'perfhost record' first");
}

TEST_F(Reading, AnotherUsersFileNeedsForce) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
  add_samples(1);
  write("perf.data", recording.file());
  expect_failure("chown 12345 perf.data && perfhost script", "owned by neither you nor root");
  EXPECT_EQ(lines_of("perfhost script -f").size(), 1);
}

TEST_F(Reading, AClosedPipeEndsTheProgramQuietly) {
  add_samples(50'000);
  write("perf.data", recording.file());
  for (const auto* command : {"perfhost script | head -1", "perfhost report | head -1",
                              "trap '' PIPE; perfhost script | head -1"}) {
    const auto outcome = run(command);
    EXPECT_EQ(outcome.status, 141) << command;
    EXPECT_EQ(outcome.err, "") << command;
  }
  expect_failure("perfhost script >/dev/full", "No space left on device");
}

TEST_F(Reading, SlowWorkShowsProgressOnATerminalAlone) {
  if (run("script -qc true /dev/null").status != 0) GTEST_SKIP() << "no script(1) or no terminal";
  add_samples(3);
  write("pipe.data", recording.pipe());
  const std::string slow = "(cat pipe.data; sleep 2) | perfhost report";
  EXPECT_THAT(output_of("script -qc '" + slow + "' /dev/null"), HasSubstr("\rreading standard"));
  EXPECT_EQ(run(slow).err, "");
}

}  // namespace
}  // namespace perfhost::test
