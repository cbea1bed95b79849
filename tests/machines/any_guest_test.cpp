// What must hold on every kernel and CPU.
#include <iterator>
#include <sstream>

#include "guest.hpp"
#include "support/folded_stacks.hpp"
#include "support/true_stacks.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::DoubleNear;
using ::testing::EndsWith;
using ::testing::IsSupersetOf;
using ::testing::StartsWith;

class AnyGuest : public Guest {};

TEST_F(AnyGuest, PassesItsOwnChecks) {
  for (const auto& line : lines_of("perfhost test || true")) {
    const bool needs_pmu = line.find("ardware") != line.npos;
    if (!needs_pmu || line.find(": Skip (") == line.npos) {
      EXPECT_THAT(line, EndsWith(": Ok"));
    }
  }
}

TEST_F(AnyGuest, RecordsWholeStacksByEachMethod) {
  const Counts truth = {{"main;tree::left;tree::touch", 300},
                        {"main;tree::right;tree::relay;tree::touch", 100},
                        {"main;tree::right;tree::poke", 50}};
  for (const std::string how :
       {"fp tree-fp", "dwarf,2048 tree-optimised", "auto,2048 tree-optimised"}) {
    output_of("perfhost record -q -m 8M -e faults:u -c 1 --call-graph " + how);
    EXPECT_THAT(stacks_from_main(), IsSupersetOf(truth)) << how;
  }
}

TEST_F(AnyGuest, CopiesStacksOfAnyDepthWithBpf) {
  EXPECT_THAT(run("perfhost doctor").out, HasSubstr("BPF copies"));
  const auto stack_of = [&](const std::string& event, const std::string& arguments) {
    output_of("perfhost record -q --call-graph auto -e " + event + " awkward-stacks " + arguments);
    return output_of("perfhost export -f --format folded");
  };
  std::string wide = ";main;";
  for (int depth = 0; depth < 200; ++depth) wide += "descend;";
  EXPECT_THAT(stack_of("faults/period=1/u", "wide 200"), HasSubstr(wide + "caller;leaf "));
  EXPECT_THAT(stack_of("faults/period=1/u", "wide-thread 200"),
              HasSubstr(";deep_thread_main;" + wide.substr(6) + "caller;leaf "));
  EXPECT_THAT(stack_of("faults/period=1/u", "hollow"),
              HasSubstr(";main;hollow_frame;caller;leaf "));
  EXPECT_THAT(stack_of("faults/period=1/u", "aside"),
              ::testing::ContainsRegex(";main;interrupted_aside;[^ ]*;handler;caller;leaf "));
  // The thread is in the kernel, so its own registers must be found.
  EXPECT_THAT(stack_of("context-switches/period=1/", "sleep 1"),
              ::testing::ContainsRegex(";main;rest;usleep;[^ ]*;schedule"));
}

TEST_F(AnyGuest, CopiesMoreOfAStackWithoutPrivilege) {
  output_of(
      "echo 2 >/proc/sys/kernel/perf_event_paranoid; chmod 777 .\n"
      "as-nobody perfhost record -q -F 100 -e cpu-clock:u --call-graph auto "
      "awkward-stacks wide 40 500");
  const auto text = output_of("perfhost export -f --format folded | grep ';work'");
  EXPECT_THAT(text, AllOf(HasSubstr(";main;descend;"), Not(HasSubstr("[cut"))));
}

TEST_F(AnyGuest, FindsTrueCallersWithNeitherTablesNorFramePointers) {
  // A fast emulator needs several runs for enough samples.
  Lines stacks;
  for (int runs = 0; runs < 10 && stacks.size() <= 200; ++runs) {
    output_of("perfhost record -q -F 2000 -e cpu-clock:u --call-graph auto known-stacks");
    const auto more = lines_of(R"(perfhost script --no-inline -F ip,sym |
        awk 'NF { sub(/[.].*/, "", $2); printf "%s ", $2; next } { print "" }')");
    stacks.insert(stacks.end(), more.begin(), more.end());
  }
  std::size_t flawed = 0;
  for (const auto& stack : stacks) {
    std::istringstream words(stack);
    const Lines frames{std::istream_iterator<std::string>(words), {}};
    const bool is_cut = frames.back().starts_with("[cut");
    EXPECT_TRUE(is_cut || is_true_stack(frames, false)) << stack;
    flawed += is_cut ? 1 : 0;
  }
  EXPECT_GT(stacks.size(), 200);
  EXPECT_LE(flawed, stacks.size() / 200);
}

TEST_F(AnyGuest, HasPythonsFramesWithBpfAndWithout) {
  const std::string python = " python3 /tests/python/server.py 25";
  const auto expect_python = [this](const std::string& function, double share) {
    const FoldedStacks all(
        lines_of("perfhost export -f --format folded | sed -E 's/(.*) (.*)/\\2 \\1;/'"));
    expect_stacks(all, ";" + function + ";",
                  ";__libc_start_main;.*<module>[^;]*;serve;" + function + ";", 0.02);
    EXPECT_GT(static_cast<double>(all.with(";" + function + ";").samples()),
              share * static_cast<double>(all.samples()))
        << all;
  };
  output_of("perfhost record -F 250 -e cpu-clock:u --call-graph auto" + python);
  expect_python("compute", 0.5);
  output_of("perfhost record -e syscalls:sys_enter_getpgid --call-graph auto" + python);
  expect_python("ask_kernel", 0.8);
  output_of("rm ready perf.data*; chmod 777 .; echo 2 >/proc/sys/kernel/perf_event_paranoid");
  output_of("as-nobody perfhost record -F 250 -e cpu-clock:u --call-graph auto" + python);
  expect_python("compute", 0.5);
}

TEST_F(AnyGuest, ProfilesToAPage) {
  EXPECT_THAT(output_of("perfhost profile -F 500 tree-optimised time 2>&1"),
              HasSubstr("tree::spin"));
  EXPECT_THAT(share_of_three_quarters(), DoubleNear(0.75, 0.1));
  EXPECT_THAT(output_of("cat *.html"), StartsWith("<!"));
}

TEST_F(AnyGuest, CountsExactly) {
  const std::string calls = "-e syscalls:sys_enter_getpgid ";
  EXPECT_THAT(counted(calls + "known-counts calls 40 thread calls 2"), ElementsAre(42));
  EXPECT_THAT(counted(calls + "--filter 'pid == 1' known-counts calls 40"), ElementsAre(20));
  EXPECT_THAT(run("perfhost stat true").err, AllOf(HasSubstr("task-clock"), HasSubstr("cycles")));
}

TEST_F(AnyGuest, TracesSystemCalls) {
  EXPECT_THAT(lines_of("perfhost trace -o - -e getpgid known-counts calls 2"),
              ElementsAre(HasSubstr("getpgid("), HasSubstr("getpgid(pid: 1")));
  EXPECT_THAT(lines_of("perfhost trace -o - cat /no/such/file || true"),
              Contains(AllOf(HasSubstr("open"), HasSubstr("ENOENT"))));
  EXPECT_THAT(lines_of("perfhost trace -o - -s known-counts calls 30"),
              Contains(StartsWith("getpgid 30 ")));
}

TEST_F(AnyGuest, ShowsTheTopFunctions) {
  EXPECT_THAT(output_of("perfhost top --stdio -F 500 tree-optimised time"),
              HasSubstr("tree::spin"));
  EXPECT_THAT(lines_of("perfhost top --stdio -e faults:u -c 1 -n -s sym -d 100 tree-fp"),
              Contains(AllOf(HasSubstr(" 400 "), EndsWith("tree::touch"))));
}

TEST_F(AnyGuest, FallsBackToWhatTheKernelHas) {
  for (const std::string options :
       {"-W -d -e faults:u", "-e '{faults,minor-faults}:uS'", "-z -e faults:u",
        "--all-cgroups --namespaces --switch-events -e faults:u"}) {
    // A member's count goes with the next sample on the same CPU.
    output_of("perfhost record -q -c 1 " + options + " taskset 1 tree-fp");
    EXPECT_EQ(samples_by("sym")["[.] tree::touch"], options.ends_with("S'") ? 800 : 400) << options;
  }
  const auto sizes = run("perfhost record -q -e faults:u --data-page-size true");
  EXPECT_EQ(sizes.status == 0, is_linux_at_least(5, 11));
  EXPECT_EQ(sizes.err.find("need Linux 5.11") == sizes.err.npos, is_linux_at_least(5, 11));
}

TEST_F(AnyGuest, NamesAProgramThatIsReplaced) {
  output_of(
      "cp $BUILD/tests/programs/tree-fp app\n"
      "perfhost record -q -e faults:u -c 1 sh -c "
      "'./app; sleep 1; rm app; cp $BUILD/tests/programs/known-counts app'");
  EXPECT_EQ(samples_by("sym")["[.] tree::touch"], 400);
}

TEST_F(AnyGuest, NamesTheKernelsStacks) {
  output_of("perfhost record -q -g -e sched:sched_switch sleep 0.1");
  EXPECT_THAT(output_of("perfhost export --format folded"),
              ::testing::ContainsRegex("nanosleep.*;schedule"));
}

}  // namespace
}  // namespace perfhost::test
