// Annotating code that is no program's: that of modules, JITs and BPF programs.
#include <linux/perf_event.h>

#include "support/bpf_features.hpp"
#include "support/jit_dump.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::IsSupersetOf;
using namespace std::string_literals;

// A real object file, whose second section of code starts at 0x1000 in memory.
class AnnotateModule : public Sandbox {
 protected:
  void SetUp() override {
    if (run("cc --version").status != 0) GTEST_SKIP() << "there is no C compiler";
    write("pcm.c",
          "int printk(void);\n"
          "__attribute__((noinline)) int mix(void) { return printk() + 1; }\n"
          "__attribute__((section(\".init.text\"))) int start(void) { return 0; }\n"
          "__attribute__((section(\".text.rare\"), aligned(4096))) int play(void) {\n"
          "  return mix() * printk();\n"
          "}\n");
    output_of("cc -c -g -O1 -fno-pic pcm.c && mkdir -p root/lib/modules/9.9/sound");
    output_of("ld -r pcm.o -o snd-pcm.ko --build-id=0x" + std::string(40, '1'));
    output_of("ld -r pcm.o -o other.ko --build-id=0x" + std::string(40, '2'));
    write("root/lib/modules/9.9/modules.dep", "a/pcm.ko:\nsound/snd-pcm.ko.gz: a/pcm.ko\n");
  }

  void record(const std::string& path,
              const std::string& build_id = std::string(20, '\x11')) const {
    SyntheticRecording recording;
    recording.text_feature(4, "9.9");
    auto entry = std::string(4, '\xff') + build_id;
    entry.resize(28);
    entry += path + std::string(8 - (path.size() + 4) % 8, '\0');
    if (!build_id.empty()) {
      recording.feature(
          2, StoredBpfProgram::bytes_of(perf_event_header{
                 0, PERF_RECORD_MISC_KERNEL, static_cast<std::uint16_t>(8 + entry.size())}) +
                 entry);
    }
    recording.map_kernel(0xffffffff90000000, 0x1000, "[kernel.kallsyms]_text");
    recording.map_kernel(0xffffffffc0000000, 0x2000, path);
    recording.sample({.time = 1, .ip = 0xffffffffc0001000, .in_kernel = true});
    write("perf.data", recording.file());
  }

  void expect_listing(const std::string& options) const {
    const auto text = output_of("perfhost annotate play " + options);
    EXPECT_THAT(text, ContainsRegex("100.00 : +1000: "));
    EXPECT_THAT(text, ContainsRegex("(call|bl) +0 <mix>"));
    EXPECT_THAT(text, ContainsRegex("(call|bl) +[0-9a-f]+ <printk>"));
    EXPECT_THAT(text, ContainsRegex("5 +return mix"));
  }
};

TEST_F(AnnotateModule, NamesCodeAndLinesComeFromTheRecordedFile) {
  record(folder / "snd-pcm.ko");
  EXPECT_EQ(samples_by("dso,sym,srcline"), (Counts{{"[snd_pcm]|[k] play|pcm.c:4", 1}}));
  expect_listing("");
  output_of("mv other.ko snd-pcm.ko");
  expect_failure("perfhost annotate", "another build than the recorded 1111");
}

TEST_F(AnnotateModule, ACompressedFileIsFoundByNameAndItsDebugFileByBuildId) {
  record("[snd_pcm]");
  const std::string debug = "root/usr/lib/debug/.build-id/11/";
  output_of("mkdir -p " + debug);
  output_of("objcopy --only-keep-debug snd-pcm.ko " + debug + std::string(38, '1') + ".debug");
  output_of("strip -g snd-pcm.ko && gzip <snd-pcm.ko >root/lib/modules/9.9/sound/snd-pcm.ko.gz");
  expect_listing("--symfs root");
}

TEST_F(AnnotateModule, AFileIsNotBelievedWithoutABuildId) {
  record(folder / "snd-pcm.ko", "");
  expect_failure("perfhost annotate", "no build id to find its file by");
  expect_listing("--symfs /");
}

using AnnotateGenerated = Sandbox;

TEST_F(AnnotateGenerated, AJitsCodeIsThatOfItsTimeInTheDump) {
  write("script.js", "first\nsecond\n");
  Dump dump(false);
  dump.load(10, 0x5100, 1, "helper", "\xc3");
  dump.lines(0x5000, folder / "script.js", {2});
  dump.load(10, 0x5000, 6, "early", "\xe8\xfb\0\0\0\xc3"s);
  dump.load(30, 0x5000, 3, "late", "\x31\xc0\xc3");
  write("jit-1.dump", dump.bytes);
  SyntheticRecording recording;
  recording.has_monotonic_clock = true;
  recording.map(1, 1, 0x9000, 0x1000, folder / "jit-1.dump");
  recording.map(1, 1, 0x5000, 0x1000, "//anon");
  recording.sample({.time = 20, .ip = 0x5000});
  recording.sample({.time = 40, .ip = 0x5002});
  write("perf.data", recording.file());
  EXPECT_THAT(lines_of("perfhost annotate early"),
              IsSupersetOf({": 2 second", "100.00 : 5000: call 5100 <helper>"}));
  EXPECT_THAT(lines_of("perfhost annotate late"),
              IsSupersetOf({"0.00 : 5000: xor %eax,%eax", "100.00 : 5002: ret"}));
}

using AnnotateRecorded = LiveSandbox;

TEST_F(AnnotateRecorded, ADumpMustBeThatOfTheRecordedRun) {
  output_of("perfhost record -q -e faults:u -c 1 -k 1 toy-jit dump=hot run=10");
  expect_failure("perfhost annotate hot", "it lacks the machine code");
  Dump other(false);
  other.load(10, 0x20000000, 256, "hot", std::string(256, '\xc3'));
  write("other", other.bytes);
  output_of("cp other jit-*.dump");
  expect_failure("perfhost annotate hot", "not the file that was recorded");
  output_of("rm jit-*.dump");
  expect_failure("perfhost annotate hot", "it is missing");
}

TEST_F(AnnotateGenerated, BpfCodeAndLinesComeFromTheHeader) {
  write("filter.c", "int filter(void) {\n  return 0;\n");
  const StoredBpfProgram program{0xffffffffc0001000, "\x55\x31\xc0" + std::string(0xfd, '\xcc'),
                                 folder / "filter.c", 1};
  SyntheticRecording recording;
  recording.text_feature(6, "x86_64");
  recording.function(program.start, "bpf_prog_0123456789abcdef_filter");
  recording.sample({.time = 1, .ip = program.start + 1, .in_kernel = true});
  write("bare.data", recording.file());
  recording.feature(25, program.programs());
  recording.feature(26, program.types());
  write("perf.data", recording.file());
  EXPECT_THAT(lines_of("perfhost annotate"),
              IsSupersetOf({": 2 return 0;", "100.00 : ffffffffc0001001: xor %eax,%eax"}));
  EXPECT_EQ(samples_by("srcline"), (Counts{{"filter.c:2", 1}}));
  expect_failure("perfhost annotate -i bare.data", "does not hold its code");
}

}  // namespace
}  // namespace perfhost::test
