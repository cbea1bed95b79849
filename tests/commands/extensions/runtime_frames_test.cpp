// The frames that an unwinder has folded.
#include "scripted_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::EndsWith;
using Script = ScriptedRecording;

class RuntimeFrames : public Sandbox {
 protected:
  RuntimeFrames() {
    constexpr auto user = Script::user;
    constexpr auto kernel = Script::kernel;
    constexpr auto loop = Script::interpreter;
    constexpr auto library = Script::library;
    const auto serve = recording.frame("serve", "service.py", 9);
    const auto handle = recording.frame("handle", "service.py", 5);
    const auto checksum = recording.frame("checksum", "service.py", 2);
    // The first two differ in nothing but their added frames.
    recording.samples(500, {user, user, loop, kernel, checksum, handle, user, user, loop, kernel,
                            serve, user, library});
    recording.samples(400, {user, user, loop, kernel, handle, serve, user, library});
    recording.samples(30, {user, library, user, user, loop, kernel, handle, serve});
    recording.samples(20, {user, user, loop, user, library + 8, kernel, serve});
    recording.samples(10, {kernel, Script::system_call, user, user, loop, kernel, serve});
    write("perf.data", recording.file());
  }

  Lines stacks(const std::string& options = "") const {
    return lines_of("perfhost export -q --format folded " + options + " | LC_ALL=C sort");
  }

  const Counts folded = {{"[python]", 900}, {"libz.so", 50}, {"sys_read", 10}};
  const Counts unfolded = {{"interp", 920}, {"libz.so", 30}, {"sys_read", 10}};
  Script recording;
};

TEST_F(RuntimeFrames, AreLeftOutOfStacks) {
  EXPECT_THAT(stacks(),
              ElementsAre("app;[libz.so];serve;handle 400",
                          "app;[libz.so];serve;handle;checksum 500", "app;serve;[libz.so] 20",
                          "app;serve;handle;[libz.so] 30", "app;serve;sys_read 10"));
  EXPECT_THAT(stacks("--max-stack 2"), Contains("app;handle;checksum 500"));
}

TEST_F(RuntimeFrames, LeaveTheirOwnTimeToTheFirstFrameThatIsLeft) {
  for (const auto* options : {"--no-children", "--no-children -g none"})
    EXPECT_EQ(samples_by("dso", options), folded) << options;
  const auto rows = lines_of("perfhost report -q --no-children -g none -s sym,srcline");
  EXPECT_THAT(rows, Contains("52.08% [.] checksum service.py:2"));
  EXPECT_THAT(rows, Contains("41.67% [.] handle service.py:5"));
  EXPECT_THAT(lines_of("perfhost script -G -F ip,sym,dso | sort | uniq -c"),
              Contains("500 0 checksum ([python])"));
  EXPECT_THAT(lines_of("perfhost diff -q perf.data perf.data"), Contains(EndsWith("[.] checksum")));
}

TEST_F(RuntimeFrames, ComeBackByAnOptionOrASetting) {
  EXPECT_THAT(stacks("--runtime-frames"),
              Contains("app;[libz.so];serve;[interp];handle;checksum;[interp] 500"));
  EXPECT_EQ(samples_by("dso", "--no-children --runtime-frames"), unfolded);
  EXPECT_THAT(output_of("perfhost diff --runtime-frames perf.data perf.data"), HasSubstr("interp"));
  EXPECT_THAT(output_of("perfhost script --runtime-frames"), HasSubstr("/opt/interp"));
  EXPECT_THAT(run("perfhost annotate --runtime-frames").err, HasSubstr("annotate /opt/interp"));
  for (const std::string command : {"profile", "top", "trace"})
    EXPECT_THAT(output_of("perfhost " + command + " --help"), HasSubstr("--runtime-frames"));

  write(".perfconfig", "[call-graph]\nruntime-frames = true\n");
  EXPECT_EQ(samples_by("dso", "--no-children"), unfolded);
  EXPECT_EQ(samples_by("dso", "--no-children --no-runtime-frames"), folded);
}

TEST_F(RuntimeFrames, AreNoneInAChainWithoutAddedFrames) {
  const auto mark = recording.made_up("[cut: no unwinding rules]");
  recording.samples(2, {Script::user, Script::user, Script::interpreter, Script::library});
  recording.samples(3, {Script::user, Script::user, Script::interpreter, Script::kernel, mark});
  write("perf.data", recording.file());
  EXPECT_THAT(stacks(), Contains("app;[libz.so];[interp] 2"));
  EXPECT_THAT(stacks(), Contains("app;[cut: no unwinding rules];[interp] 3"));
  EXPECT_EQ(samples_by("dso", "--no-children -g none").at("interp"), 5);
}

TEST_F(RuntimeFrames, AreNoFlawButACutAfterAddedFramesIs) {
  recording.run(
      40, {recording.frame("deep", "service.py", 1), recording.made_up("[cut: over 7000 frames]")});
  write("perf.data", recording.file());
  const auto flaws = lines_of("perfhost doctor perf.data | grep -E '^ *(cut|unnamed) '");
  EXPECT_THAT(flaws, ElementsAre(HasSubstr("no names for 5.0% of the samples, in /opt/libz.so"),
                                 HasSubstr("4.0% of the stacks end in [cut: over 7000 frames]")));
}

TEST_F(RuntimeFrames, SurviveRewriting) {
  const auto before = stacks("--runtime-frames");
  const auto shown = stacks();
  output_of("perfhost inject -b -i perf.data -o - | perfhost inject -i - -o copy.data");
  EXPECT_THAT(run("perfhost archive copy.data").err, Not(HasSubstr("python")));
  EXPECT_EQ(stacks("-i copy.data --runtime-frames"), before);
  EXPECT_EQ(stacks("-i copy.data"), shown);
  EXPECT_THAT(output_of("perfhost buildid-list --with-hits"), Not(HasSubstr("python")));
}

TEST_F(RuntimeFrames, AreLeftOutForScripts) {
  write("frames.py", R"(
seen = set()
def process_event(event):
    seen.add((event.get("symbol"), *((frame["ip"], frame.get("dso")) for frame in event["callchain"])))
def trace_end():
    print(*sorted(each for each in seen if each[0] in ("handle", "sys_read")), sep="\n")
)");
  EXPECT_THAT(lines_of("perfhost script -s frames.py"),
              ElementsAre("('handle', (0, '[python]'), (0, '[python]'), (131088, '/opt/libz.so'))",
                          "('sys_read', (4096, 'sys_read'), (0, '[python]'))"));
}

}  // namespace
}  // namespace perfhost::test
