#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using SavedKallsyms = Sandbox;

TEST_F(SavedKallsyms, ReadAsCleanOnes) {
  SyntheticRecording recording;
  recording.map_kernel(0xffff0000, 0x1000, "[kernel.kallsyms]_text");
  recording.sample({.time = 1, .ip = 0xffff0110, .in_kernel = true});
  recording.sample({.time = 2, .ip = 0xffff0210, .in_kernel = true});
  write("perf.data", recording.file());
  write("clean", "ffff0000 T _text\nffff0100 T first\nffff0200 t second\n");
  for (const std::string change :
       {"cat", "sed 's/$/  /'", "sed 's/$/\\t\\r/'", "tr '\\n' '\\r'", "sed 's/ /\\t/g'",
        "sed 's/ /   /g; s/^/ /; G'", "sed '1s/^/\\xef\\xbb\\xbf/'", "head -c -1"}) {
    output_of(change + " <clean >saved");
    EXPECT_EQ(samples_by("sym", "--kallsyms saved"), (Counts{{"[k] first", 1}, {"[k] second", 1}}))
        << change;
  }
}

}  // namespace
}  // namespace perfhost::test
