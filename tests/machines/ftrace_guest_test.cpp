// ftrace on real kernels. Before Linux 6.10, function_graph takes the top-level buffer.
#include "guest.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;

class AnyGuestFtrace : public Guest {
 protected:
  void SetUp() override {
    Guest::SetUp();
    if (!IsSkipped()) before = state();
  }

  void TearDown() override {
    if (IsSkipped()) return;
    EXPECT_EQ(state(), before);
  }

  // The kernel rounds the size of the buffer up on its first use.
  std::string state() const {
    return output_of(R"(cd /sys/kernel/tracing; ls instances
      grep '' current_tracer tracing_{on,cpumask,thresh} max_graph_depth set_{ftrace,graph}_* \
        set_event options/* enabled_functions
      kb=$(sed 's/.*expanded: \(.*\))/\1/' buffer_size_kb); echo $((kb / 16))
      grep -h ^entries per_cpu/*/stats
      ls /run/perfhost/ftrace 2>/dev/null; true)");
  }

  // Each of its two children calls do_mkdirat once.
  const std::string two_calls = " bash -c 'mkdir -p made; mkdir -p made; true'";
  std::string before;
};

TEST_F(AnyGuestFtrace, CountsTheCallsOfTheCommandAlone) {
  const std::string beside_another =
      "while :; do mkdir -p other; sleep 0.05; done & other=$!; trap 'kill $other' EXIT; "
      "perfhost ftrace ";
  EXPECT_EQ(output_of(beside_another + "-T do_mkdirat" + two_calls + " | grep -c 'do_mkdirat <-'"),
            "2\n");
  EXPECT_THAT(lines_of(beside_another + "profile -T do_mkdirat -m 2M" + two_calls),
              ElementsAre(ContainsRegex(" 2 do_mkdirat$")));
  EXPECT_THAT(lines_of("perfhost ftrace --no-inherit -T do_mkdirat" + two_calls), ElementsAre());
  expect_failure("perfhost ftrace -T absent true",
                 "no function that can be traced matches 'absent'");
}

TEST_F(AnyGuestFtrace, TimesASleep) {
  const auto rows =
      lines_of("perfhost ftrace latency -T hrtimer_nanosleep --format csv sleep 0.3 | grep ',1$'");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_GE(std::stol(rows[0]), 256'000'000);
}

TEST_F(AnyGuestFtrace, ShowsGraphsAndStacks) {
  EXPECT_THAT(output_of("perfhost ftrace -G do_mkdirat -T do_mkdirat,vfs_mkdir,'shmem_mk*' "
                        "--graph-opts depth=2,noirqs mkdir new"),
              ::testing::AllOf(ContainsRegex(R"(\|  do_mkdirat\(\) \{.*\|    vfs_mkdir\(\))"),
                               Not(HasSubstr("shmem_mk"))));
  EXPECT_THAT(
      output_of("perfhost ftrace -C 0 -T vfs_mkdir --func-opts call-graph taskset 1 mkdir newer"),
      HasSubstr(" => do_mkdirat"));
}

TEST_F(AnyGuestFtrace, LeavesNothingWhenItIsKilled) {
  output_of(R"(mkfifo ready
    { perfhost ftrace -G vfs_mkdir -T vfs_mkdir --graph-opts thresh=5,verbose \
        sh -c 'echo $$ >ready; exec sleep 300 >/dev/null' & tracer=$!
      read command <ready; kill -KILL $tracer $command; } | cat)");
}

TEST_F(AnyGuestFtrace, SharesTheKernelWithAnotherUser) {
  const auto outcome = run(R"(top=/sys/kernel/tracing
    echo do_rmdir >$top/set_ftrace_filter; echo function >$top/current_tracer; mkdir a; rmdir a
    perfhost ftrace -T vfs_mkdir mkdir b | grep -c 'vfs_mkdir <-'
    perfhost ftrace latency -T vfs_mkdir mkdir c >/dev/null; echo $?
    grep -cE '^ *(rm|mk)dir-.* (do_rm|vfs_mk)dir <-' $top/trace
    echo nop >$top/current_tracer; echo >$top/set_ftrace_filter)");
  const bool has_own_graph = is_linux_at_least(6, 10);
  EXPECT_THAT(content_lines(outcome.out), ElementsAre("1", has_own_graph ? "0" : "1", "1"));
  EXPECT_THAT(outcome.err, HasSubstr(has_own_graph ? "" : "would disturb another user"));
}

using AnyGuestTrace = Guest;

// These kernels copy no paths into their tracepoints.
TEST_F(AnyGuestTrace, ShowsWholePathsAndEnums) {
  const std::string path = "/no/" + std::string(200, 'p');
  const auto lines = output_of(
      "perfhost trace -o - -e chdir,timer:hrtimer_start --filter 'mode == 1' --force-btf "
      "bash -c 'cd " +
      path + "; sleep 0.01; true'");
  EXPECT_THAT(lines, HasSubstr("filename: \"" + path + "\""));
  EXPECT_THAT(lines, HasSubstr("mode: HRTIMER_MODE_REL"));
}

}  // namespace
}  // namespace perfhost::test
