#include <unistd.h>

#include <sstream>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::StartsWith;

constexpr long mebibyte = 1 << 20;
const std::string programs = "$BUILD/tests/heap/";

double total_of(const Counts& bytes) {
  double total = 0;
  for (const auto& [function, count] : bytes) total += static_cast<double>(count);
  return total;
}

class Heap : public LiveSandbox {
 protected:
  // By function.
  Counts bytes_of(const std::string& event, const std::string& options = "") const {
    Counts bytes;
    bool is_wanted = false;
    for (std::istringstream report(
             output_of("perfhost report --stdio --no-children -g none -F period,sym " + options));
         report.good();) {
      std::string line, level, function;
      std::getline(report, line);
      if (line.starts_with("# Samples")) is_wanted = line.find(event) != std::string::npos;
      if (long count = 0; is_wanted && std::istringstream(line) >> count >> level >> function)
        bytes[function] += count;
    }
    return bytes;
  }

  // Against what known-heap has printed to that file.
  void expect_truth(const std::string& file, double tolerance = 0.03) const {
    std::map<std::string, Counts> truth;
    for (const auto& line : content_lines(read(file))) {
      std::string event, function;
      if (long bytes = 0;
          line.starts_with("heap-") && std::istringstream(line) >> event >> function >> bytes)
        truth[event][function] = bytes;
    }
    ASSERT_EQ(truth.size(), 3U);
    for (const auto& [event, true_bytes] : truth) {
      auto bytes = bytes_of(event);
      ASSERT_EQ(true_bytes.size(), 8U);
      EXPECT_NEAR(total_of(bytes) / total_of(true_bytes), 1, 3 * tolerance) << event;
      for (const auto& [function, expected] : true_bytes) {
        EXPECT_NEAR(static_cast<double>(bytes[function]) / total_of(bytes),
                    static_cast<double>(expected) / total_of(true_bytes), tolerance)
            << event << " of " << function;
      }
    }
  }

  std::string stacks() const { return output_of("perfhost export --format folded"); }
};

class PreloadedHeap : public Heap {
 protected:
  void SetUp() override {
    Heap::SetUp();
    if (!IsSkipped() && run("perfhost record -e mem:0x100000/8:w:u -o trial true").status != 0)
      GTEST_SKIP() << "needs breakpoints";
  }
};

TEST_F(PreloadedHeap, GivesTheSharesOfSmallAndHugeBlocks) {
  const auto outcome = run("perfhost profile --heap " + programs + "known-heap 32768 >out");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
  expect_truth("out");
  EXPECT_THAT(read("out"), ContainsRegex("Allocated: [0-9]+ bytes[^%]*% [^\n]*churn_small"));
  EXPECT_THAT(read("out"), ContainsRegex("Live at the end: [0-9]+ bytes[^%]*% [^\n]*leak_small"));
  EXPECT_THAT(stacks(), ContainsRegex(";_start;[^\n]*;main;leak_small [0-9]+\n"));
  EXPECT_THAT(read("perf.html"), StartsWith("<!"));
}

TEST_F(PreloadedHeap, ServesAnOrdinaryUserWithoutLossOrCutStacks) {
  const auto user = as_ordinary_user();
  if (user.empty()) GTEST_SKIP() << "needs an ordinary user who may record";
  const auto outcome = run(user + "perfhost profile --heap " + programs + "known-heap 32768 >out");
  EXPECT_THAT(outcome.err, Not(HasSubstr("lost")));
  output_of("chown $(id -u) perf.data");
  expect_truth("out");
  output_of("rm perf.*; " + user + "perfhost profile --heap " + programs + "heap-cases deep");
  output_of("chown $(id -u) perf.data");
  EXPECT_THAT(stacks(), ContainsRegex(";_start;[^\n]*;main(;descend){26} 1048576\n"));
}

TEST_F(PreloadedHeap, FindsASlowLeakBesideAHotLoop) {
  output_of("perfhost profile --heap " + programs + "heap-cases churn");
  for (const auto* event : {"heap-peak", "heap-live"}) {
    auto bytes = bytes_of(event);
    EXPECT_NEAR(static_cast<double>(bytes["drip"]), 20e6, 3e6) << event;
    EXPECT_GT(static_cast<double>(bytes["drip"]) / total_of(bytes), 0.97) << event;
  }
  EXPECT_NEAR(static_cast<double>(bytes_of("heap-allocated")["turn_over"]) / (4e6 * 65536), 1,
              0.25);
}

TEST_F(PreloadedHeap, FollowsForkAndExec) {
  EXPECT_EQ(run("perfhost profile --heap " + programs + "heap-cases family").status, 7);
  auto allocated = bytes_of("heap-allocated"), peak = bytes_of("heap-peak");
  auto live = bytes_of("heap-live");
  EXPECT_EQ(allocated["before_exec"], 4 * mebibyte);
  EXPECT_EQ(peak["in_parent"], 8 * mebibyte);
  EXPECT_EQ(peak["in_child"], 4 * mebibyte);
  EXPECT_EQ(peak["before_exec"] + peak["after_exec"], 0);
  EXPECT_EQ(live["in_parent"], 8 * mebibyte);
  EXPECT_EQ(live["in_child"], 4 * mebibyte);
  EXPECT_EQ(live["before_exec"], 0);
  EXPECT_EQ(live["after_exec"], mebibyte);
}

TEST_F(PreloadedHeap, IsExactWithAnIntervalOfOneEvenPastItsTable) {
  output_of("perfhost profile --heap -c 1 " + programs + "heap-cases many");
  EXPECT_EQ(bytes_of("heap-peak")["many_blocks"], 75000 * 100);
  EXPECT_EQ(bytes_of("heap-live")["many_blocks"], 1000 * 100);
}

TEST_F(PreloadedHeap, LeavesErrnoAndThePreloadedAllocatorAlone) {
  output_of("perfhost profile --heap " + programs + "heap-cases errno");
  write("run", "LD_PRELOAD=$LD_PRELOAD:$1 exec $2 family");
  const auto outcome = run("perfhost profile --heap sh run " + programs + "libown-allocator.so " +
                           programs + "heap-cases");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.out, HasSubstr("own allocator"));
  EXPECT_EQ(bytes_of("heap-allocated")["in_parent"], 8 * mebibyte);
  EXPECT_THAT(output_of("LD_PRELOAD=libz.so.1 perfhost profile --heap printenv LD_PRELOAD"),
              HasSubstr("libperfhost-heap.so:libz.so.1\n"));
}

TEST_F(PreloadedHeap, FollowsAnAllocatorsOwnOperatorNew) {
  // perfhost itself must keep the usual allocator, so it gets only a name like one.
  write("run", "LD_PRELOAD=$LD_PRELOAD:$1 exec $2 32768");
  const auto command = "perfhost profile --heap sh run " + programs + "libown-allocator.so " +
                       programs + "known-heap >out";
  EXPECT_THAT(run(command).err, HasSubstr("operator new may be missing"));
  const auto outcome =
      run("gcc -shared -x c /dev/null -o liballoc.so && LD_PRELOAD=./liballoc.so " + command);
  EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
  EXPECT_THAT(read("out"), HasSubstr("own allocator"));
  expect_truth("out");
}

TEST_F(PreloadedHeap, SaysThatNothingIsLeft) {
  EXPECT_THAT(output_of("perfhost profile --heap " + programs + "heap-cases errno"),
              HasSubstr("Live at the end: 0 bytes"));
}

TEST_F(PreloadedHeap, NamesTheChildrenThatItCannotFollow) {
  const auto outcome = run("perfhost profile --heap sh -c \"" + programs +
                           "known-heap-static 64; " + programs + "heap-cases-own family\"");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.out, HasSubstr("own allocator"));
  EXPECT_THAT(outcome.err, HasSubstr("the heap of heap-cases-own, known-heap-stat is missing"));
}

TEST_F(PreloadedHeap, NamesPythonsFunctions) {
  if (with_tracefs().empty()) GTEST_SKIP() << "needs root, and uprobes";
  // Until the recorder has found the interpreter, samples lack its frames.
  write("hoard.py", R"(import time
def hoard():
    return bytearray(1 << 20)
kept = []
for _ in range(100):
    kept.append(hoard())
    time.sleep(0.02)
)");
  output_of("perfhost profile --heap /usr/bin/python3 hoard.py");
  EXPECT_GT(bytes_of("heap-peak")["hoard"], 10 * mebibyte);
}

TEST_F(PreloadedHeap, WritesARecordingThatOtherCommandsTake) {
  output_of("perfhost profile --heap -o old " + programs + "heap-cases after-exec");
  output_of("perfhost profile --heap " + programs + "heap-cases deep");
  EXPECT_THAT(lines_of("perfhost evlist"), ElementsAre("heap-allocated", "heap-peak", "heap-live"));
  EXPECT_THAT(output_of("perfhost diff old.data perf.data"), HasSubstr("descend"));
  EXPECT_THAT(output_of("perfhost export --format pprof -o heap.pb.gz && zcat heap.pb.gz"),
              HasSubstr("\x05"
                        "bytes"));
  if (part_needs_perf()) {
    EXPECT_THAT(output_of("perf report --stdio --no-children -g none -F period,sym"),
                ContainsRegex("1048576 +\\[.\\] descend"));
  }
}

TEST_F(Heap, RefusesWhatItWouldIgnore) {
  for (const std::string options : {"-e cpu-clock", "-F 99", "-a", "--off-cpu"})
    expect_failure("perfhost profile --heap " + options + " true", "--heap cannot be combined");
  expect_failure("perfhost profile --heap --call-graph fp true", "needs --call-graph auto");
  expect_failure("perfhost profile --heap -c 0 true", "-c cannot be 0");
  expect_failure(
      "strip -o bare " + programs + "known-heap-static && perfhost profile --heap ./bare",
      "is static and has no symbol malloc");
}

class ProbedHeap : public Heap {
 protected:
  void SetUp() override {
    Heap::SetUp();
    if (IsSkipped()) return;
    tracefs = with_tracefs();
    if (tracefs.empty() || run(tracefs + "test -w /sys/kernel/tracing/uprobe_events").status != 0)
      GTEST_SKIP() << "needs root, and uprobes";
  }

  // Of the perfhost whose pid is in that file.
  std::string list_probes() const {
    return tracefs + "grep \"perfhost_heap_$(cat pid)/\" /sys/kernel/tracing/uprobe_events";
  }
  std::string profile() const {
    return tracefs + "sh -c 'echo $$ >pid; exec \"$@\"' - perfhost profile --heap ";
  }

  std::string tracefs;
};

TEST_F(ProbedHeap, FollowsAStaticProgram) {
  output_of(profile() + programs + "known-heap-static 256 >out");
  auto live = bytes_of("heap-live"), peak = bytes_of("heap-peak");
  EXPECT_EQ(live["leak_small"], 256 << 10);
  EXPECT_EQ(live["leak_huge"], 128 << 10);
  EXPECT_EQ(live["leak_grown"], 128 << 10);
  EXPECT_EQ(live["hold_small"], 0);
  EXPECT_EQ(peak["hold_small"], 256 << 10);
  EXPECT_EQ(run(list_probes()).status, 1);
}

TEST_F(ProbedHeap, FollowsARunningProcess) {
  output_of("mkfifo go; " + programs + "known-heap 512 --wait <go >out & exec 3>go\n" +
            "until grep -q libstdc /proc/$!/maps; do sleep 0.01; done\n" + profile() +
            "-p $! -- sh -c \"echo >&3; tail --pid $! -s 0.05 -f /dev/null\"");
  expect_truth("out");
  EXPECT_EQ(run(list_probes()).status, 1);
}

TEST_F(ProbedHeap, FollowsAProgramsOwnAllocator) {
  const auto outcome = run(profile() + programs + "heap-cases-own deep");
  EXPECT_THAT(outcome.out, HasSubstr("own allocator"));
  EXPECT_EQ(bytes_of("heap-live")["descend"], mebibyte);
}

TEST_F(ProbedHeap, LeavesNoProbeWhenItIsKilled) {
  output_of("mkfifo go; " + programs + "known-heap 1 --wait <go >out & exec 3>go\n" +
            "until grep -q libstdc /proc/$!/maps; do sleep 0.01; done\n" + profile() +
            "-p $! -- sh -c 'kill -9 $PPID'; test $? = 137");
  output_of("for turn in $(seq 600); do " + list_probes() + " || exit 0; sleep 0.1; done; exit 1");
}

TEST_F(ProbedHeap, ReportWeighsByAField) {
  const auto group = "perfhost_weights_" + std::to_string(getpid());
  const std::string argument = "$(test $(uname -m) = x86_64 && echo %di || echo %x0)";
  output_of("cp " + programs + "known-heap-static . && " + tracefs +
            "perfhost probe -x known-heap-static \"" + group + ":asks=malloc size=" + argument +
            ":u64\"");
  const auto outcome = run(tracefs + "perfhost record -m 64M --call-graph auto -e " + group +
                           ":asks ./known-heap-static 64");
  output_of(tracefs + "perfhost probe -d '" + group + ":*'");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(stacks(), ContainsRegex(";churn_small;[_a-z]*malloc 1024\n"));
  EXPECT_THAT(output_of("perfhost export --format folded --weigh-by size"),
              ContainsRegex(";churn_small;[_a-z]*malloc 131072\n"));
  EXPECT_THAT(output_of("perfhost report --stdio -g none --weigh-by size -F period,sym --focus "
                        "leak_huge --ignore printf --no-children"),
              ContainsRegex(" 32768 +\\[.\\] [_a-z]*malloc"));
  expect_failure("perfhost report --weigh-by bytes", "integer field 'bytes'. There are: size");
}

}  // namespace
}  // namespace perfhost::test
