// What report and diff make of the branches in samples, and of stacks that lack frames.
#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using Words = std::vector<std::uint64_t>;

class BranchViews : public Sandbox {
 protected:
  static constexpr std::uint64_t mispredicted = 1;
  static constexpr std::uint64_t predicted = 2;
  static constexpr std::uint64_t cycles(std::uint64_t count) { return count << 4; }

  BranchViews() {
    write("tmp/perf-5.map", "1000 100 leaf\n2000 100 middle\n3000 100 root\n4000 100 other\n");
  }

  void start(const std::vector<perf_event_attr>& events) {
    recording = {};
    for (int number = 0; const auto& attributes : events)
      recording.event("event" + std::to_string(number++), attributes);
    recording.note(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, ++time,
                   CustomRecording::words({CustomRecording::pair(5, 5), 0x1000, 0x4000, 0}) +
                       CustomRecording::padded("//anon"));
  }

  void start_branches(std::uint64_t fields = 0, std::uint64_t kinds = PERF_SAMPLE_BRANCH_ANY) {
    start({{.sample_type = fields | PERF_SAMPLE_BRANCH_STACK, .branch_sample_type = kinds}});
  }

  void add(std::uint64_t ip, const Words& words, std::uint64_t event = 0) {
    recording.sample(event, ++time, ip, CustomRecording::words(words));
    write("perf.data", recording.bytes());
  }

  // root calls middle at 0x3010. That runs to 0x2020, and calls leaf.
  void add_calls(std::uint64_t in_middle, std::uint64_t flags = 0) {
    add(0x1008, {2, 0x2020, 0x1000, cycles(in_middle) | flags, 0x3010, 0x2000, cycles(5)});
  }

  Lines shown(const std::string& command) const {
    return lines_of("perfhost " + command + " --symfs .");
  }

  CustomRecording recording;
  std::uint64_t time = 0;
};

TEST_F(BranchViews, HistoryIsEachBranchBackFromTheSample) {
  start_branches();
  add_calls(10, predicted);
  add_calls(20, mispredicted);
  EXPECT_THAT(
      shown("report --branch-history"),
      ElementsAre("100.00% leaf+8 [.] leaf [JIT] tid 5", "|", "---leaf +8", "leaf +0",
                  "middle +32 (predicted:50.0%, cycles:15)", "middle +0", "root +16 (cycles:5)"));
  EXPECT_THAT(shown("report -g folded,callee,branch --no-children -s sym --max-stack 3"),
              ElementsAre("100.00% [.] leaf", "100.00% leaf;leaf;middle"));
  expect_failure("perfhost report --branch-history -b", "cannot go with");
}

TEST_F(BranchViews, CallersFollowTheHistory) {
  start_branches(PERF_SAMPLE_CALLCHAIN);
  add(0x1008, {3, PERF_CONTEXT_USER, 0x1008, 0x4010, 2, 0x1020, 0x1000, 0, 0, 0, 0});
  EXPECT_EQ(shown("report --branch-history -g folded").back(),
            "100.00% leaf +8;leaf +0;leaf +32;other +16");
}

TEST_F(BranchViews, ARecordingWithoutBranchesIsRefused) {
  start({{}});
  add(0x1008, {});
  expect_failure("perfhost report --branch-history", "record with -b");
  expect_failure("perfhost report --total-cycles", "record with -b");
  expect_failure("perfhost diff -c cycles perf.data perf.data", "record with -b");
  start_branches();
  add(0x1008, {1, 0x2020, 0x1000, 0});
  expect_failure("perfhost report --total-cycles", "does not time them");
}

TEST_F(BranchViews, BlocksAreOrderedByAllTheirCycles) {
  start_branches();
  add_calls(500);
  add_calls(1490);
  const std::string first = "99.50% 2.0K 99.50% 995 [middle+0 -> middle+32] [JIT] tid 5 middle";
  EXPECT_THAT(shown("report --total-cycles"),
              ElementsAre(first, "0.50% 10 0.50% 5 [root+16 -> root+16] [JIT] tid 5 root"));
  EXPECT_THAT(shown("report --total-cycles --percent-limit 1"), ElementsAre(first));
  EXPECT_THAT(shown("report --total-cycles mid"), ElementsAre(first));
  EXPECT_THAT(shown("report --total-cycles --format csv").at(1), HasSubstr(",1990,"));
}

TEST_F(BranchViews, DiffComparesTheMeanOfEachBlock) {
  start_branches();
  add_calls(15);
  add_calls(15);
  output_of("mv perf.data perf.data.old");
  start_branches();
  for (const std::uint64_t count : {18, 18, 21}) add_calls(count);
  EXPECT_THAT(shown("diff -c cycles"),
              ElementsAre("75.00% [middle+0 -> middle+32] +4.0 [JIT] tid 5 middle",
                          "25.00% [root+16 -> root+16] +0.0 [JIT] tid 5 root"));
  EXPECT_THAT(shown("diff -c cycles --cycles-hist").front(), HasSubstr("+4.0 +-1.0 █▁▁▄ "));
  expect_failure("perfhost diff --cycles-hist", "needs -c cycles");
  expect_failure("perfhost diff -c cycles --fail-above 1", "cannot go with");
}

TEST_F(BranchViews, DiffComparesTheCommonestStreams) {
  start_branches();
  add_calls(15);
  output_of("mv perf.data perf.data.old");
  start_branches();
  for (const std::uint64_t count : {18, 18, 21}) add_calls(count);
  add(0x1008, {1, 0x4020, 0x1000, cycles(7)});
  EXPECT_THAT(shown("diff --stream"),
              ElementsAre("5.00 5.00 root+16 middle+0", "15.00 19.00 middle+32 leaf+0",
                          "7.00 other+32 leaf+0"));
  EXPECT_THAT(output_of("perfhost diff --stream --symfs ."),
              HasSubstr("Stream 1: 100.00% of the baseline's samples, and 75.00% now"));
}

TEST_F(BranchViews, AnEventBorrowsOnlyTheCallersOfItsOwnFunction) {
  start({{.sample_type = PERF_SAMPLE_CALLCHAIN}, {}});
  add(0x1010, {3, PERF_CONTEXT_USER, 0x1010, 0x3010});
  add(0x1020, {}, 1);
  add(0x4020, {}, 1);
  const std::string report = "report -s sym --no-children -g folded,caller";
  EXPECT_THAT(shown(report + " --show-ref-call-graph"),
              ElementsAre("100.00% [.] leaf", "100.00% root;leaf", "50.00% [.] leaf",
                          "50.00% root;leaf", "50.00% [.] other"));
  EXPECT_EQ(shown(report).size(), 4);
}

TEST_F(BranchViews, ForgottenCallsAreStitchedOnFromTheSameSlot) {
  start_branches(PERF_SAMPLE_CALLCHAIN,
                 PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_HW_INDEX);
  const auto add_ring = [this](std::uint64_t top_slot, const Words& callers) {
    Words words = {2, PERF_CONTEXT_USER, 0x1010, callers.size(), top_slot};
    for (const std::uint64_t caller : callers) words.insert(words.end(), {caller, 0x1000, 0});
    add(0x1010, words);
  };
  add_ring(15, {0x2010, 0x3010});
  add_ring(0, {0x4010, 0x2010});  // One call deeper, so the ring has come round.
  add_ring(0, {0x4010});
  add_ring(7, {0x4010});
  const std::string report = "report -s sym --no-children -g folded,caller,count";
  EXPECT_THAT(shown(report + " --stitch-lbr"),
              ::testing::UnorderedElementsAre("100.00% [.] leaf", "2 root;middle;other;leaf",
                                              "1 root;middle;leaf", "1 other;leaf"));
  EXPECT_THAT(shown(report), ::testing::Contains("2 other;leaf"));
  EXPECT_EQ(shown("script -F ip --stitch-lbr").size(), 13);
  start({{}});
  add(0x1008, {});
  EXPECT_THAT(run("perfhost script --stitch-lbr").err, HasSubstr("needs samples by --call-graph"));
}

}  // namespace
}  // namespace perfhost::test
