// `--call-graph lbr`, whose samples hold their callers as branches.
#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using CallsInBranches = Sandbox;

TEST_F(CallsInBranches, TakeThePlaceOfFramePointers) {
  write("perf-5.map", "1000 100 leaf\n2000 100 middle\n3000 100 root\n4000 100 junk\n");
  const auto words = CustomRecording::words;
  CustomRecording recording;
  recording.event("cycles",
                  {.sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK,
                   .branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
                                         PERF_SAMPLE_BRANCH_HW_INDEX});
  recording.note(
      PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, 1,
      words({CustomRecording::pair(5, 5), 0x1000, 0x4000, 0}) + CustomRecording::padded("//anon"));
  const auto chain = words({3, PERF_CONTEXT_USER, 0x1010, 0x4010});
  // A call may be a function's first instruction.
  for (std::uint64_t time = 2; time < 6; ++time)
    recording.sample(0, time, 0x1010, chain + words({2, 0, 0x2000, 0x1000, 0, 0x3020, 0x2000, 0}));
  recording.sample(0, 9, 0x1010, chain + words({1, 0, 0x3020, 0x1000, 0}));
  write("perf.data", recording.bytes());
  output_of("mkdir tmp && mv perf-5.map tmp");
  EXPECT_THAT(lines_of("perfhost script --symfs . -F ip,sym | awk 'NF { print $2 }' | tail -5"),
              ElementsAre("leaf", "middle", "root", "leaf", "root"));
  EXPECT_THAT(
      lines_of("perfhost report --symfs . --stdio -q -g none -s sym"),
      ElementsAre("100.00% 100.00% [.] leaf", "100.00% 0.00% [.] root", "80.00% 0.00% [.] middle"));
}

TEST_F(CallsInBranches, NeedAHardwareEventAndTheRecordOfBranches) {
  expect_failure("perfhost record --call-graph lbr -e cpu-clock true", "needs a hardware event");
  expect_failure("perfhost record --call-graph lbr -b -e cycles true", "cannot go with -b or -j");
}

}  // namespace
}  // namespace perfhost::test
