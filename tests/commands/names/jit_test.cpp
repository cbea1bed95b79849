#include <linux/perf_event.h>
#include <sys/mman.h>

#include <array>
#include <ctime>

#include "support/jit_dump.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class Jit : public Sandbox {
 protected:
  Jit() { recording.with_stacks = true; }

  void map_code(const std::string& path) {
    const std::array<std::uint64_t, 8> fields = {0x100000001, 0x10000, 0x10000000, 0,
                                                 0,           0,       0,          PROT_EXEC};
    auto body = std::string(reinterpret_cast<const char*>(fields.data()), sizeof(fields)) + path;
    recording.record(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER,
                     body.append(8 - body.size() % 8 + 32, '\0'));
  }

  void save(bool with_monotonic_clock = false) const {
    auto file = recording.file();
    auto* attributes =
        reinterpret_cast<perf_event_attr*>(file.data() + recording.data_offset() - 128 - 16);
    attributes->use_clockid = with_monotonic_clock;
    attributes->clockid = CLOCK_MONOTONIC;
    write("perf.data", file);
  }

  // The files of a JIT are looked for under --symfs, so that no test writes to /tmp.
  Counts samples(const std::string& keys) const { return samples_by(keys, "--symfs ."); }

  SyntheticRecording recording;
};

TEST_F(Jit, IsNamedByItsPerfMap) {
  write("tmp/perf-1.map",
        "10000 100 old\r\n0x10040 20 JS:*new one a.js:3\nnonsense\n\n10200 10 "
        "\033[2Jb\xc3\xa4\xff\xc2\x9b");
  for (const auto* path : {"//anon", "/memfd:doublemapper (deleted)"}) {
    recording = {};
    map_code(path);
    for (const std::uint64_t ip : {0x10000, 0x10040, 0x1005f, 0x10060, 0x10200})
      recording.sample({.time = 1, .ip = ip});
    save();
    EXPECT_EQ(samples("dso,sym"), (Counts{{"[JIT] tid 1|[.] old", 2},
                                          {"[JIT] tid 1|[.] JS:*new one a.js:3", 2},
                                          {"[JIT] tid 1|[.] ?[2Jb\xc3\xa4??", 1}}))
        << path;
  }
}

TEST_F(Jit, IsNamedByItsDumpAsItWasAtTheTime) {
  recording.map(0, 1, 0x1000, 0x1000, "/run/jit-1.dump");
  map_code("//anon");
  for (const std::uint64_t time : {150, 250, 160, 350}) {
    recording.sample({.time = time, .ip = 0x10014, .callers = {time < 300 ? 0x10040U : 0x20040U}});
  }
  for (const bool is_swapped : {false, true}) {
    Dump dump(is_swapped);
    dump.lines(0x10000, "src/a.js", {7, 8, 9, 10});
    dump.load(100, 0x10000, 0x40, "first");
    dump.load(200, 0x10000, 0x40, "second");
    dump.move(300, 0, 0x20000, 0x40);
    write("run/jit-1.dump", dump.bytes + "torn");
    save(true);
    // What is missing may have replaced the code of the last sample.
    EXPECT_EQ(samples("sym"),
              (Counts{{"[.] first", 2}, {"[.] second", 1}, {"[.] 0x0000000000010014", 1}}));
    write("run/jit-1.dump", dump.bytes);
    EXPECT_EQ(samples("sym,srcline"),
              (Counts{{"[.] first|a.js:8", 2}, {"[.] second|second+20", 2}}));
    EXPECT_THAT(
        lines_of("perfhost script --symfs . -F ip,sym | awk '{ print $2 }'"),
        ElementsAre("first", "first", "first", "first", "second", "second", "second", "first"));
  }
  save(false);
  EXPECT_EQ(lines_of("perfhost script --symfs . -G -F ip,sym | sort -u"), Lines{"10014 [unknown]"});
}

TEST_F(Jit, MayHaveManyFunctions) {
  recording.map(0, 1, 0x1000, 0x1000, "/jit-1.dump");
  map_code("//anon");
  Dump dump(false);
  for (std::uint64_t index = 0; index < 100'000; ++index) {
    dump.load(2 * index, 0x10000 + 64 * (index % 5000), 64, "f" + std::to_string(index));
    recording.sample({.time = 2 * index + 1, .ip = 0x10008 + 64 * (index % 5000)});
  }
  write("jit-1.dump", dump.bytes);
  save(true);
  EXPECT_EQ(output_of("perfhost report --symfs . -q -g none -s sym | grep -c ' f[0-9]'"),
            "100000\n");
}

using RealJit = LiveSandbox;

TEST_F(RealJit, OfNodeHasNamesAndLines) {
  if (run("node --version").status != 0) GTEST_SKIP() << "node is not installed";
  write("hot.js",
        "function hot(n) {\n  let x = 1;\n  for (let i = 0; i < n; i++) x = (x * 31 + i) % "
        "1000003;\n  return x;\n}\n"
        "for (let turn = 0; turn < 300; turn++) hot(100000);\nconsole.log(process.pid);\n");
  const std::string record = "perfhost record -q -N -e cpu-clock:u node ";
  const std::string hottest = "perfhost report -q -s sym,srcline | grep -m1 hot || test $? = 141";
  EXPECT_THAT(output_of("pid=$(" + record +
                        "--perf-basic-prof hot.js); trap 'rm /tmp/perf-$pid.map' EXIT; " + hottest),
              HasSubstr("hot"));
  EXPECT_THAT(output_of(record + "--perf-prof hot.js >pid; " + hottest),
              ::testing::ContainsRegex("hot .*hot\\.js:3\n"));
}

}  // namespace
}  // namespace perfhost::test
