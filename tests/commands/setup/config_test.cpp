// Settings: their files, the config command, and the options that all commands share.
#include <unistd.h>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::IsEmpty;

std::string small_recording() {
  SyntheticRecording recording;
  recording.with_stacks = true;
  recording.function(0x1000, "work");
  recording.function(0x2000, "main");
  recording.sample({.time = 1, .ip = 0x1000, .in_kernel = true, .callers = {0x2010}});
  recording.sample({.time = 150'000'000, .ip = 0x2000, .in_kernel = true});
  return recording.file();
}

using Config = Sandbox;

TEST_F(Config, TheUsersFileOverridesTheSystems) {
  write("etc/perfconfig", "[a]\nboth = system\nsystem = 1\n");
  write(".perfconfig", "[a]\nuser = 1\nboth = user\n");
  write("named", "[a]\nnamed = 1\n");
  const auto listed = [&](const std::string& variables, const std::string& options = "-l") {
    return lines_of("unset PERF_CONFIG_NOSYSTEM; " + variables + " perfhost config " + options);
  };
  EXPECT_THAT(listed(""), ElementsAre("a.both=user", "a.system=1", "a.user=1"));
  EXPECT_THAT(listed("", "A.Both a.absent"), ElementsAre("a.both=user"));
  EXPECT_THAT(listed("", "--system"), ElementsAre("a.both=system", "a.system=1"));
  EXPECT_THAT(listed("", "--user a.system a.user"), ElementsAre("a.user=1"));
  EXPECT_THAT(listed("PERF_CONFIG_NOSYSTEM=1"), ElementsAre("a.user=1", "a.both=user"));
  EXPECT_THAT(listed("PERF_CONFIG_NOGLOBAL=yes PERF_CONFIG_NOSYSTEM=0"),
              ElementsAre("a.both=system", "a.system=1"));
  EXPECT_THAT(listed("PERF_CONFIG=named", "--show-origin"), ElementsAre("named:2 a.named=1"));
  EXPECT_THAT(listed("PERF_CONFIG=/dev/null"), IsEmpty());
  EXPECT_THAT(run("PERF_CONFIG=absent perfhost config").err, HasSubstr("absent, which does not"));
}

TEST_F(Config, SettingKeepsAllElse) {
  write(".perfconfig",
        "# mine\r\n[Report] ; why\r\n  Children=yes # note\r\n  group\r\n\r\n# next\r\n[b]\r\nk=1");
  output_of("perfhost config report.children=no report.group=0 report.new=1 b.l=2 c.d.e=3");
  EXPECT_EQ(read(".perfconfig"),
            "# mine\r\n[Report] ; why\r\n  Children=no # note\r\n  group = 0\r\n  new = 1\r\n\r\n"
            "# next\r\n[b]\r\nk=1\r\nl = 2\r\n\r\n[c \"d\"]\r\n\te = 3\r\n");
}

TEST_F(Config, AValueReadsBackTheSameInBothTools) {
  for (const std::string value :
       {"", " a  b ", "a#b;c", "\"q\"", "'q'", "a\\", "a\nb\tc", "a=b", "~/\xc3\xa9"}) {
    write("value", value);
    output_of("perfhost config \"a.b=$(cat value)\" a.c=1");
    EXPECT_EQ(output_of("perfhost config a.b"), "a.b=" + value + "\n");
    if (!part_needs_perf()) continue;
    EXPECT_EQ(output_of("perf config a.b"), "a.b=" + value + "\n");
  }
}

TEST_F(Config, WritesTheChosenFileThroughLinksWithItsMode) {
  output_of(
      "mkdir etc real; ln -s real/file .perfconfig; perfhost config a.user=1; chmod 640 real/file\n"
      "perfhost config --system a.system=1; export PERF_CONFIG=named\n"
      "perfhost config a.named=1; perfhost config --user a.user=2");
  EXPECT_EQ(read("real/file"), "[a]\n\tuser = 2\n");
  EXPECT_EQ(read("etc/perfconfig"), "[a]\n\tsystem = 1\n");
  EXPECT_EQ(read("named"), "[a]\n\tnamed = 1\n");
  EXPECT_THAT(lines_of("readlink .perfconfig; stat -c '%a %n' real/*"),
              ElementsAre("real/file", "640 real/file"));
}

TEST_F(Config, WritersAtOnceLoseNothing) {
  EXPECT_EQ(lines_of("for n in $(seq 20); do perfhost config a.k$n=1 & done; wait; perfhost config")
                .size(),
            20);
}

TEST_F(Config, ARefusalChangesNothing) {
  write(".perfconfig", "[a]\nb = 1\n");
  for (const std::string name : {"plain", "a.", ".b", "a.9", "a b.c", "a.b c"}) {
    expect_failure("perfhost config a.b=2 '" + name + "=1'", "expected a name");
  }
  expect_failure("perfhost config --user --system", "cannot be combined");
  expect_failure("perfhost config -l a.b=2", "takes no argument");
  expect_failure("perfhost config --system a.b=2", "cannot write");
  expect_failure("mkfifo fifo; PERF_CONFIG=fifo perfhost config a.b=2", "not a regular file");
  expect_failure("ln -s loop loop; PERF_CONFIG=loop perfhost config a.b=2", "symbolic links");
  EXPECT_EQ(read(".perfconfig"), "[a]\nb = 1\n");
}

TEST_F(Config, AWrongLineIsNamedAndCanBeMended) {
  write(".perfconfig", "[report]\nchildren = \"no\ngroup = no\n");
  const auto outcome = run("perfhost config");
  EXPECT_EQ(outcome.out, "report.group=no\n");
  EXPECT_THAT(outcome.err, HasSubstr("/.perfconfig:2: a quote is not closed"));
  output_of("perfhost config report.children=maybe");
  EXPECT_EQ(read(".perfconfig"), "[report]\nchildren = maybe\ngroup = no\n");
  expect_failure("perfhost report", "/.perfconfig:2: report.children: expected true or false");
}

TEST_F(Config, AFileThatIsTooLargeOrNoTextIsPassedOver) {
  write(".perfconfig", "[a]\nb = 1\n" + std::string(1 << 20, '\n'));
  EXPECT_THAT(output_of("perfhost config 2>&1"), ::testing::EndsWith("it is over 1 MiB\n"));
  write(".perfconfig", std::string("\xff\xfe[\0a\0]\0", 8));
  expect_failure("perfhost config a.b=1", "not UTF-8");
}

TEST_F(Config, AnotherUsersFileIsNotTrusted) {
  if (geteuid() != 0) GTEST_SKIP() << "giving a file away needs root";
  write(".perfconfig", "[a]\nb = 1\n");
  const auto outcome = run("chown 4242 .perfconfig; perfhost config");
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("owned by neither you nor root"));
  expect_failure("perfhost config a.b=2", "owned by neither you nor root");
}

TEST_F(Config, APluginReadsItsOwnSection) {
  const std::string greet = "perfhost --plugin $BUILD/tests/greeter.so greeter";
  EXPECT_THAT(lines_of(greet), ElementsAre("hello"));
  write(".perfconfig", "[Greeter]\nword = \"good day\"\ntimes = 2\n");
  EXPECT_THAT(lines_of(greet), ElementsAre("good day", "good day"));
  EXPECT_THAT(lines_of(greet + " -q --times 1"), ElementsAre("good day"));
}

TEST_F(Config, TheDefaultFileStatesTheDefaults) {
  write("perf.data", small_recording());
  const std::string commands =
      "set -e; perfhost report; perfhost report -s time,parent,srcfile\n"
      "perfhost diff perf.data perf.data";
  const auto expected = output_of(commands);
  EXPECT_THAT(lines_of("PERF_CONFIG=$SOURCE/config/perfconfig perfhost config"), IsEmpty());
  output_of("sed -E 's/#([a-z_-]+ =)/\\1/' $SOURCE/config/perfconfig >.perfconfig");
  EXPECT_GT(lines_of("perfhost config").size(), 20);
  const auto outcome = run(commands);
  EXPECT_EQ(outcome.out, expected);
  EXPECT_EQ(outcome.err, "");
}

using LiveConfig = LiveSandbox;

TEST_F(LiveConfig, SettingsSayWhatABareGMeans) {
  const auto stacks = [&](const std::string& options) {
    return output_of("perfhost record -e faults:u " + options +
                     " true && perfhost evlist -v | sed -n "
                     "'s/.*sample_stack_user: \\([0-9]*\\).*/\\1/p; t; s/.*CALLCHAIN.*/fp/p'");
  };
  EXPECT_EQ(stacks("-g"), "fp\n");
  write(".perfconfig", "[call-graph]\nrecord-mode = dwarf\ndump-size = 4096\n");
  EXPECT_EQ(stacks(""), "");
  EXPECT_EQ(stacks("-g"), "4096\n");
  EXPECT_EQ(stacks("-g --no-call-graph"), "");
  EXPECT_EQ(stacks("--call-graph fp -g"), "fp\n");
  EXPECT_EQ(stacks("--call-graph dwarf,512"), "512\n");
  output_of("perfhost config record.call-graph=sframe");
  EXPECT_EQ(stacks("--call-graph dwarf"), "4096\n");
  expect_failure("perfhost record -g true", ".perfconfig:6: record.call-graph: expected auto");
}

TEST_F(LiveConfig, StatHasItsSettings) {
  const std::string stat = "perfhost stat -x, -I 1000 --summary -e faults:u ";
  EXPECT_THAT(output_of(stat + "true 2>&1"), HasSubstr("summary,"));
  write(".perfconfig", "[stat]\nno-csv-summary\nbig-num = true\n");
  EXPECT_THAT(output_of(stat + "true 2>&1"), Not(HasSubstr("summary,")));
  EXPECT_THAT(output_of(stat + "--csv-summary true 2>&1"), HasSubstr("summary,"));
  write(".perfconfig", "[stat]\nbig-num = perhaps\n");
  expect_failure(stat + "true", "stat.big-num: expected true or false");
}

TEST_F(LiveConfig, EveryCommandIsQuietWithQ) {
  const auto recording = small_recording();
  output_of("perfhost record -q -o real.data -e faults:u -c 1 tree-fp");
  write("plugins/broken.so", "no plugin");
  write(".perfconfig", "wrong line\n");
  const std::map<std::string, std::string> arguments = {
      {"record", "-e faults:u -F 2000000000 true"},
      {"stat", "-v -e faults:u true"},
      {"stat record", "-o counts.data -e faults:u true"},
      {"stat report", "-i counts.data"},
      {"annotate", "-i real.data"},
      {"data convert", "-f --to-json perf.json"},
      {"check feature", "zstd"},
      {"diff", "perf.data perf.data"},
      {"store add", "profiles.db real.data"},
      {"store create", "profiles.db"},
      {"store list", "profiles.db"},
      {"store prune", "profiles.db"},
      {"store retention", "profiles.db"},
      {"archive", "real.data"},
      {"export", "-o stacks.folded"},
      {"inject", "-i perf.data -o copy.data"},
      {"profile", "-o page.html true"},
      {"test", "list"},
      {"plugins info", "report"},
      {"plugins check", "$BUILD/sdk/examples/depths.so"},
      {"plugins new", "format new$$"},
      {"buildid-cache", "-M perf.data"}};
  // The rest need an action, a terminal, tracepoints, guests, a script, a PMU or much time.
  const auto commands = lines_of(
      "perfhost plugins list --format csv | grep ^command/1 | cut -d, -f2 | "
      "grep -Evx 'check|data|store|timechart record' | sort | "
      "grep -Ev '^(agent|c2c|ftrace|kallsyms|kmem|kwork)' | "
      "grep -Ev '^(bench|browse|kvm|latency|lock|mem|probe|record-calls|sched|script-|top|trace)'");
  ASSERT_GT(commands.size(), 12);
  for (const auto& command : commands) {
    const auto rest = arguments.contains(command) ? arguments.at(command) : "";
    const auto start = "perfhost --plugin-dir plugins " + command;
    const auto errors = [&](const char* option) {
      write("perf.data", recording);
      return run(std::string(start).append(option).append(rest)).err;
    };
    EXPECT_THAT(errors(" "), HasSubstr(".perfconfig:1")) << command;
    EXPECT_EQ(errors(" -q "), "") << command;
  }
  expect_failure("perfhost evlist -q -i absent", "cannot open absent");
}

TEST_F(Config, EveryReaderRefusesAnotherUsersRecording) {
  if (geteuid() != 0) GTEST_SKIP() << "giving a file away needs root";
  write("perf.data", small_recording());
  output_of("chown 4242 perf.data");
  // The -f of probe and of the actions `record` is about no recording. The others are reached
  // through report and script, but for latency, which needs a recording of calls.
  const auto readers = lines_of(
      "perfhost plugins list --format csv | grep ^command/1 | cut -d, -f2 | "
      "grep -Ev '^(latency|probe|(sched|kmem|kwork) record|browse|script-)' | while read -r name\n"
      "do if [[ $(perfhost $name --help) =~ --input|--force ]]; then echo $name; fi; done");
  ASSERT_GT(readers.size(), 6);
  std::map<std::string, std::string> arguments = {{"diff", " perf.data perf.data"},
                                                  {"buildid-cache", " -M perf.data"},
                                                  {"data convert", " --to-json -"},
                                                  {"doctor", " perf.data"},
                                                  {"export", " -o stacks.folded"},
                                                  {"inject", " -i perf.data -o copy.data"},
                                                  {"kmem", " stat"},
                                                  {"kvm", " report -i perf.data"},
                                                  {"kwork", " report"},
                                                  {"lock", " report"},
                                                  {"mem", " report"},
                                                  {"sched", " latency"},
                                                  {"store add", " profiles.db perf.data"},
                                                  {"trace", " -i perf.data"}};
  for (const auto& name : readers) {
    const auto command = "perfhost " + name + arguments[name];
    const std::string refusal = "owned by neither you nor root";
    expect_failure(command, refusal);
    expect_failure("SUDO_UID=4243 " + command, refusal);
    EXPECT_THAT(run(command + " -f").err, Not(HasSubstr(refusal))) << command;
    EXPECT_THAT(run("SUDO_UID=4242 " + command).err, Not(HasSubstr(refusal))) << command;
  }
}

}  // namespace
}  // namespace perfhost::test
