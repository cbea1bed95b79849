#include <linux/perf_event.h>

#include <ctime>

#include "support/custom_recording.hpp"
#include "support/jit_dump.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class JitImages : public Sandbox {
 protected:
  void start(bool big_endian = false, const std::string& architecture = "x86_64") {
    recording = {};
    recording.big_endian = big_endian;
    recording.text_feature(6, architecture);
    recording.map(1, 1, 0x1000, 0x1000, folder / "jit-1.dump");
    recording.map(2, 1, 0x10000, 0x100000, "//anon");
  }

  // A negative clock is perf's own.
  void save(int clock = CLOCK_MONOTONIC) const {
    auto file = recording.file();
    const std::size_t attributes = recording.data_offset() - 128 - 16;
    const bool big = recording.big_endian;
    if (clock >= 0) {
      file[attributes + 43] = big ? 0x40 : 0x02;  // use_clockid is bit 25 of the flags.
      file[attributes + (big ? 95 : 92)] = static_cast<char>(clock);
    }
    write("in", file);
  }

  Lines functions(const std::string& tool = "perfhost") const {
    return lines_of(tool + " script -i out -F ip,sym | awk '{ print $2 }'");
  }

  SyntheticRecording recording;
};

TEST_F(JitImages, NameCodeAsItWasAtTheTime) {
  start();
  recording.sample({.time = 250, .ip = 0x10002});
  recording.sample({.time = 150, .ip = 0x10002});
  recording.map(260, 1, 0x10000, 0x200000, "//anon");  // The area grows.
  recording.sample({.time = 270, .ip = 0x10002});
  recording.sample({.time = 350, .ip = 0x20002});
  save();
  Dump dump(false);
  dump.load(100, 0x10000, 4, "first");
  dump.load(200, 0x10000, 4, "second");
  dump.move(300, 0, 0x20000, 4);
  write("jit-1.dump", dump.bytes + "torn");
  for (const std::string copy : {"-o out", "> out"}) {
    output_of("perfhost inject --jit -i in " + copy);
    EXPECT_THAT(functions(), ElementsAre("first", "second", "second", "first"));
    if (part_needs_perf()) {
      EXPECT_THAT(functions("perf"), ElementsAre("first", "second", "second", "first"));
    }
  }
}

TEST_F(JitImages, HaveTheRecordingsByteOrderAndArchitecture) {
  struct Case {
    bool big_endian;
    std::string architecture;
    std::uint32_t machine;
    std::string header;
  };
  for (const auto& each : std::vector<Case>{{true, "ppc64", 21, "ELF64.*big endian.*PowerPC64"},
                                            {true, "mips", 8, "ELF32.*big endian.*MIPS"},
                                            {false, "aarch64", 0, "ELF64.*little endian.*AArch64"},
                                            {false, "x86_64", 3, "ELF32.*little endian.*80386"}}) {
    SCOPED_TRACE(each.architecture);
    start(each.big_endian, each.architecture);
    recording.sample({.time = 150, .ip = 0x10002});
    save();
    Dump dump(each.big_endian, each.machine);
    dump.lines(0x10000, "/src/a.js", {700, 3});
    dump.load(100, 0x10000, 32, "first");
    write("jit-1.dump", dump.bytes);
    output_of("perfhost inject --jit -i in -o out");
    EXPECT_THAT(output_of("readelf -h jitted-1-0.so"), ::testing::ContainsRegex(each.header));
    EXPECT_EQ(run("readelf -a -w jitted-1-0.so").err, "");
    EXPECT_THAT(lines_of("readelf -wL jitted-1-0.so | awk '/^.src.a.js / { print $2, $3 }'"),
                ElementsAre("700 0x80", "3 0x90", "- 0xa0"));
    EXPECT_EQ(samples_by("sym,srcline", "-i out"), (Counts{{"[.] first|a.js:700", 1}}));
    if (part_needs_perf()) {
      EXPECT_THAT(functions("perf"), ElementsAre("first"));
    }
  }
}

TEST_F(JitImages, HoldTheCodeAndItsUnwindTables) {
  start();
  save();
  Dump dump(false);
  dump.unwinding("frames..", "head");
  dump.load(100, 0x10000, 4, "first");
  write("jit-1.dump", dump.bytes);
  write("victim", "kept");
  output_of("ln -s victim jitted-1-0.so; perfhost inject --jit -i in -o out");
  EXPECT_EQ(read("victim"), "kept");
  EXPECT_THAT(lines_of("readelf -x .text -x .eh_frame -x .eh_frame_hdr jitted-1-0.so | "
                       "awk '/0x/ { print $1, $NF }'"),
              ElementsAre("0x00000080 code", "0x00000088 frames..", "0x00000090 head"));
  EXPECT_THAT(output_of("perfhost script -i out --show-mmap-events"),
              HasSubstr("[0x10000(0x14) @ 0x80"));
}

TEST_F(JitImages, NeedTheSameClock) {
  start();
  recording.sample({.time = 1150, .ip = 0x10002});
  Dump dump(false);
  dump.load(100, 0x10000, 4, "first");
  write("jit-1.dump", dump.bytes);
  for (const int clock : {-1, CLOCK_REALTIME}) {
    save(clock);
    expect_failure("perfhost inject --jit -i in -o out", "record with -k mono");
    EXPECT_FALSE(std::filesystem::exists(folder / "out"));
  }
  write("jit-1.dump", Dump(false, 62, true).bytes);
  expect_failure("perfhost inject --jit -i in -o out", "count CPU cycles");
  std::filesystem::remove(folder / "jit-1.dump");
  EXPECT_THAT(run("perfhost inject --jit -i in -o out").err, HasSubstr("jit-1.dump is missing"));
}

TEST_F(JitImages, MayBeDatedInCycles) {
  start();
  recording.record(79, 0, CustomRecording::words({1, 3, 1000}));  // 1000 + cycles * 3 / 2
  for (const std::uint64_t time : {1299, 1300}) recording.sample({.time = time, .ip = 0x10002});
  save(-1);
  Dump dump(false, 62, true);
  dump.load(100, 0x10000, 4, "first");
  dump.load(200, 0x10000, 4, "second");
  write("jit-1.dump", dump.bytes);
  output_of("perfhost inject --jit -i in -o out");
  EXPECT_THAT(functions(), ElementsAre("first", "second"));
}

using RealJitImages = LiveSandbox;

TEST_F(RealJitImages, OfNodeGivePerfNamesAndLines) {
  if (run("node --version").status != 0 || !has_perf()) GTEST_SKIP() << "this needs node and perf";
  write("hot.js",
        "function hot(n) {\n  let x = 1;\n  for (let i = 0; i < n; i++) x = (x * 31 + i) % 99991;\n"
        "  return x;\n}\nfor (let turn = 0; turn < 300; turn++) hot(100000);\n");
  output_of(
      "perfhost record -q -N -k mono -e cpu-clock:u -o - node --perf-prof hot.js > in && "
      "cat in | perfhost inject --jit -o perf.data && rm jit-*.dump");
  for (const std::string tool : {"perf", "perfhost"}) {
    EXPECT_THAT(output_of(tool + " script -F ip,sym,srcline | grep -A1 'hot .*hot.js' | sort -u"),
                HasSubstr("hot.js:3\n"));
  }
}

}  // namespace
}  // namespace perfhost::test
