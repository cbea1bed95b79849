// Recordings from other CPUs, and from newer kernels and versions of perf.
#include "support/custom_recording.hpp"
#include "support/jit_dump.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using Custom = CustomRecording;

class Elsewhere : public Sandbox {
 protected:
  // One line for each sample.
  Lines chains(const std::string& field = "ip", const std::string& input = "perf.data") const {
    return lines_of("perfhost script -F ip,sym -i " + input +
                    " | awk -v RS= -F'\\n' '{ for (i = 1; i <= NF; ++i) "
                    "{ split($i, word, \" \"); printf \"%s \", word[" +
                    (field == "ip" ? "1" : "2") + "] } print \"\" }'");
  }
};

TEST_F(Elsewhere, InheritedGroupsCountByThread) {
  Custom recording;
  recording.event("cycles", {.sample_period = 1,
                             .sample_type = PERF_SAMPLE_READ,
                             .read_format = PERF_FORMAT_ID,
                             .inherit = 1});
  std::uint64_t time = 0;
  for (const auto& [tid, count] : {std::pair{5U, 1000U}, {6, 10}, {5, 1500}, {6, 30}}) {
    recording.record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
                     Custom::words({100, 0x1000, Custom::pair(5, tid), ++time, count, 100}));
  }
  write("perf.data", recording.bytes());
  EXPECT_THAT(lines_of("perfhost script -F tid,period"),
              ElementsAre("5 1000", "6 10", "5 500", "6 20"));
}

TEST_F(Elsewhere, DeferredCallChainsAreJoinedByCookie) {
  constexpr auto deferred = static_cast<std::uint64_t>(-640);
  constexpr std::uint32_t deferred_record = 22;
  perf_event_attr attributes{.sample_period = 1, .sample_type = PERF_SAMPLE_CALLCHAIN};
  reinterpret_cast<unsigned char*>(&attributes)[44] |= 0xc0;  // defer_callchain and defer_output.
  Custom recording;
  recording.event("cycles", attributes);
  const auto sample = [&](std::uint64_t time, std::uint64_t ip, std::uint64_t cookie) {
    recording.record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL,
                     Custom::words({100, ip, Custom::pair(5, 5), time, 4, PERF_CONTEXT_KERNEL, ip,
                                    deferred, cookie}));
  };
  sample(1, 0xa1, 77);
  sample(2, 0xa2, 77);
  recording.note(deferred_record, 0, 3, Custom::words({77, 2, 0xb1, 0xb2}));
  sample(4, 0xa3, 78);  // Its frames are lost.
  sample(5, 0xa4, 79);
  recording.note(deferred_record, 0, 6, Custom::words({79, 1, 0xb3}));
  sample(7, 0xa5, 80);  // It never returns.
  write("perf.data", recording.bytes());
  const Lines whole = {"a1 b1 b2", "a2 b1 b2", "a3", "a4 b3", "a5"};
  EXPECT_EQ(chains(), whole);
  output_of("perfhost inject -i perf.data -o injected");
  EXPECT_EQ(chains("ip", "injected"), whole);
}

TEST_F(Elsewhere, TheFolderOfAThreadedRecorderIsRead) {
  const auto part = [](std::uint64_t first_time) {
    SyntheticRecording recording;
    for (std::uint64_t time = first_time; time <= 20'000; time += 2)
      recording.sample({.time = time, .ip = time});
    if (first_time == 2) recording.compress(81);
    return recording.file().substr(recording.data_offset(), recording.data_size());
  };
  SyntheticRecording head;
  head.feature(24, Custom::words({1}));
  head.name(0, 1, "app");
  write("perf.data/data", head.file());
  write("perf.data/data.0", part(1));
  write("perf.data/data.1", part(2));
  EXPECT_EQ(samples_by("comm"), (Counts{{"app", 20'000}}));
  output_of("perfhost script --ns -F time | sort -c");
  output_of("perfhost inject -i perf.data -o one");
  EXPECT_EQ(samples_by("comm", "-i one"), (Counts{{"app", 20'000}}));
  for (const std::string command :
       {"export --format folded -o perf.data/data", "inject -o perf.data/data.1"})
    expect_failure("perfhost " + command + " -i perf.data", "would replace");
  EXPECT_THAT(run("truncate -s -3 perf.data/data.0; perfhost report").err, HasSubstr("data.0"));
}

TEST_F(Elsewhere, PerfsOwnThreadedRecordingIsRead) {
  if (run("perf record -q -N --threads -e faults:u -c 1 tree-fp").status != 0)
    GTEST_SKIP() << "needs a perf that can record with --threads";
  EXPECT_EQ(samples_by("sym")["[.] tree::touch"], 400);
  EXPECT_EQ(samples_by("comm,dso"), samples_by("comm,dso", "", "perf"));
}

TEST_F(Elsewhere, TheKernelsBuildIdIsTakenFromItsMapping) {
  constexpr std::uint64_t start = 0xffffffff81000000;
  Custom recording;
  recording.event("cycles", {.sample_period = 1});
  recording.note(PERF_RECORD_MMAP2, PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_MMAP_BUILD_ID, 0,
                 Custom::words({Custom::pair(UINT32_MAX, 0), start, 1 << 24, start}) +
                     std::string("\x14\0\0\0", 4) + std::string(20, '\x11') + Custom::words({0}) +
                     Custom::padded("[kernel.kallsyms]_text"));
  recording.record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL,
                   Custom::words({100, start + 0x100, Custom::pair(5, 5), 1}));
  write("perf.data", recording.bytes());
  write(".debug/[kernel.kallsyms]/" + std::string(40, '1') + "/kallsyms",
        "ffffffff81000000 T _text\nffffffff81000100 T of_that_kernel\nffffffff81000200 T _etext\n");
  EXPECT_EQ(samples_by("sym"), (Counts{{"[k] of_that_kernel", 1}}));
}

TEST_F(Elsewhere, TheNewerLevelsOfMemoryHaveNames) {
  Custom recording;
  recording.event("loads",
                  {.sample_period = 1, .sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC});
  for (const std::uint64_t level : {5, 6, 8}) {
    recording.sample(
        0, level, 0x1000,
        Custom::words({0x2000, level << PERF_MEM_LVLNUM_SHIFT | PERF_MEM_S(LVL, HIT)}));
  }
  write("perf.data", recording.bytes());
  EXPECT_EQ(samples_by("mem", "--mem-mode"),
            (Counts{{"L2 MHB hit", 1}, {"Memory-side Cache hit", 1}, {"Uncached hit", 1}}));
}

TEST_F(Elsewhere, TheLinesOfLlvmsJitLoseTheirElfHeader) {
  SyntheticRecording recording;
  recording.has_monotonic_clock = true;
  recording.map(0, 1, 0x1000, 0x1000, "/jit/llvm-IR-jit-20260101-abc/jit-1.dump");
  recording.map(0, 1, 0x10000, 0x1000, "//anon");
  for (const std::uint64_t ip : {0x10000, 0x10014, 0x10024})
    recording.sample({.time = 200, .ip = ip});
  write("perf.data", recording.file());
  Dump dump(false);
  dump.lines(0x10000, "a.jl", {7, 8, 9}, 0x40);
  dump.load(100, 0x10000, 0x100, "work");
  write("jit/llvm-IR-jit-20260101-abc/jit-1.dump", dump.bytes);
  EXPECT_EQ(samples_by("srcline", "--symfs ."),
            (Counts{{"a.jl:7", 1}, {"a.jl:8", 1}, {"a.jl:9", 1}}));
}

TEST_F(Elsewhere, PowerChainsLoseTheStaleLinkRegister) {
  write("a.c",
        "volatile int sink;\n"
        "__attribute__((noinline)) void leaf(void) { sink++; sink++; sink++; }\n"
        "#define CALLS(f) f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); sink++;\n"
        "__attribute__((noinline)) void middle(void) { CALLS(leaf) }\n"
        "__attribute__((noinline)) void outer(void) { CALLS(middle) }\n"
        "void start(void) { CALLS(outer) }\n");
  const auto built = run(
      "clang --target=powerpc64le-linux-gnu -O1 -nostdlib -static -fuse-ld=lld "
      "-fasynchronous-unwind-tables "
      "-Wl,-e,start,--image-base=0x200000,-z,separate-loadable-segments,--eh-frame-hdr a.c -o app");
  if (built.status != 0) GTEST_SKIP() << "needs clang and lld: " << built.err;
  const auto inside = [&](const std::string& name) {
    return std::stoull(output_of("readelf -sW app | awk '$NF == \"" + name +
                                 "\" { print \"0x\" $2, $3 }' | "
                                 "{ read start size; echo $((start + size / 8 * 4)); }"));
  };
  SyntheticRecording recording;
  recording.with_stacks = true;
  recording.text_feature(6, "ppc64le");
  recording.map(0, 1, 0x200000, 0x100000, folder / "app");
  // After the address, the kernel gives the link register, and then the saved return addresses.
  recording.sample({.time = 1,
                    .ip = inside("leaf"),
                    .callers = {inside("middle"), inside("outer"), inside("start")}});
  recording.sample({.time = 2,
                    .ip = inside("middle"),
                    .callers = {inside("middle") - 4, inside("outer"), inside("start")}});
  write("perf.data", recording.file());
  EXPECT_THAT(chains("sym"), ElementsAre("leaf middle outer start", "middle outer start"));
}

}  // namespace
}  // namespace perfhost::test
