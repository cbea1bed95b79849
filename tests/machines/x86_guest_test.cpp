// What needs the whole machine: its probes, its modules, all its CPUs and its settings.
#include "guest.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::Gt;
using ::testing::Pair;
using ::testing::StartsWith;

class X86Guest : public Guest {};

TEST_F(X86Guest, UsesAClockForWantOfAPmu) {
  EXPECT_THAT(output_of("perfhost record -q true; perfhost evlist"), StartsWith("cpu-clock"));
  EXPECT_THAT(run("perfhost stat -e cycles true").err, HasSubstr("<not supported>"));
  expect_failure("perfhost record -b true", "no branch stack");
  expect_failure("perfhost mem record true", "PMU");
}

TEST_F(X86Guest, ProbesTheKernel) {
  output_of(
      "perfhost probe -a 'opening=do_sys_openat2 path=+0(%si):ustring' "
      "-a 'opened=do_sys_openat2%return result=$retval:s64'");
  EXPECT_THAT(output_of("perfhost probe -l"), HasSubstr("probe:opening"));
  output_of("perfhost record -q -e 'probe:open*' cat /no/such/file; true");
  EXPECT_THAT(lines_of("perfhost script -F event,trace | grep -A1 /no/such/file"),
              ElementsAre(HasSubstr("path=\"/no/such/file\""), HasSubstr("result=-2")));
  output_of("perfhost probe -d 'probe:*'");
  EXPECT_EQ(output_of("cat /sys/kernel/tracing/kprobe_events"), "");
  expect_failure("perfhost probe do_sys_opnat2", "do_sys_openat2");
}

TEST_F(X86Guest, TimesAFunctionOfTheKernel) {
  // More calls at once than a return probe serves by default.
  write("sleep.sh", "for each in $(seq 14); do sleep 1 & done; wait");
  const auto lines = lines_of("perfhost latency hrtimer_nanosleep --format csv -- sh sleep.sh");
  ASSERT_GE(lines.size(), 2);
  EXPECT_THAT(lines[1], ContainsRegex("^14,1[0-9]{9},.*,hrtimer_nanosleep$"));
  EXPECT_EQ(samples_by("sym"), (Counts{{"[k] hrtimer_nanosleep", 14}}));
  output_of("perfhost latency -a hrtimer_nanosleep --slower-than 100ms -F 200 -- sleep 0.2");
  EXPECT_THAT(lines_of("perfhost export --format folded -o -"), Contains(StartsWith("sleep;")));
  EXPECT_THAT(lines_of("perfhost latency main --format csv -- known-counts calls 30"),
              Contains(StartsWith("1,")));
  EXPECT_EQ(output_of("cd /sys/kernel/tracing; cat kprobe_events uprobe_events"), "");
}

TEST_F(X86Guest, NamesAndProbesAModule) {
  const std::string work = " dd if=/dev/zero of=/dev/ram0 bs=4k count=50 oflag=direct";
  output_of("insmod /brd.ko rd_nr=1; perfhost probe -m brd brd_submit_bio");
  output_of("perfhost record -q -g -e probe:brd_submit_bio" + work);
  EXPECT_EQ(samples_by("dso,sym"), (Counts{{"[brd]|[k] brd_submit_bio", 50}}));
  // Its names stay with the recording, or in the cache, once it is gone.
  output_of("perfhost archive -q perf.data; perfhost probe -d 'probe:*'; rmmod brd");
  EXPECT_EQ(samples_by("dso,sym"), (Counts{{"[brd]|[k] brd_submit_bio", 50}}));
}

TEST_F(X86Guest, RecordsAllCpus) {
  output_of(
      "perfhost record -q -a -e syscalls:sys_enter_getpgid sh -c "
      "'taskset 1 known-counts calls 30; taskset 2 known-counts calls 12'");
  EXPECT_EQ(samples_by("cpu", "--comms known-counts"), (Counts{{"000", 30}, {"001", 12}}));
  output_of("perfhost record -q -a -g -F 200 sleep 0.5");
  EXPECT_THAT(samples_by("comm,dso"), Contains(Pair("swapper|[kernel.kallsyms]", Gt(20))));
}

TEST_F(X86Guest, KeepsToACgroup) {
  write("work.sh",
        "known-counts calls 5; echo $$ >/sys/fs/cgroup/jobs/cgroup.procs; known-counts calls 30");
  const std::string arguments = "-a -e syscalls:sys_enter_getpgid -G jobs sh work.sh";
  output_of("mkdir /sys/fs/cgroup/jobs");
  expect_failure("perfhost record " + arguments, "cgroup.subtree_control");
  output_of("echo +pids >/sys/fs/cgroup/cgroup.subtree_control");
  EXPECT_THAT(counted(arguments), ElementsAre(30));
  output_of("perfhost record -q --all-cgroups " + arguments + " && rmdir /sys/fs/cgroup/jobs");
  EXPECT_EQ(samples_by("cgroup"), (Counts{{"/jobs", 30}}));
}

// The next two follow that one, which needs a kernel where no controller was ever enabled.
TEST_F(X86Guest, KeepsTheFieldsThatFollowAStackCopy) {
  output_of(R"(echo +pids >/sys/fs/cgroup/cgroup.subtree_control; mkdir /sys/fs/cgroup/shop
    echo 0 >/sys/fs/cgroup/shop/cgroup.procs
    perfhost record -q --call-graph auto --all-cgroups -e faults/period=1/u awkward-stacks leaf)");
  EXPECT_THAT(samples_by("cgroup"), ElementsAre(::testing::Key("/shop")));
}

TEST_F(X86Guest, TheAgentSamplesTheWholeMachineButNotItsIdleTime) {
  output_of(R"(echo +pids >/sys/fs/cgroup/cgroup.subtree_control
    perfhost agent --store profiles.db --spool spool -F 99 2>log & agent=$!
    until grep -qs Sampling log; do kill -0 $agent || { cat log >&2; exit 1; }; sleep 0.2; done
    group=/sys/fs/cgroup/api.service; mkdir $group
    (echo 0 >$group/cgroup.procs; ulimit -t 2; exec sh -c 'while :; do :; done')
    tree-optimised time; rmdir $group
    kill $agent; wait $agent || { cat log >&2; exit 1; })");
  const auto services =
      lines_of("perfhost store list profiles.db | awk '$2 ~ /^cpu-clock/ { print $1 }'");
  EXPECT_THAT(services, ::testing::IsSupersetOf({"api", "tree-optimised"}));
  EXPECT_THAT(services, Not(::testing::Contains("swapper")));
}

TEST_F(X86Guest, RecordsTheScheduler) {
  output_of(
      "perfhost sched record -q sh -c 'taskset 1 tree-fp time & taskset 1 tree-optimised time; "
      "wait'");
  // They share a CPU, so each waits about as long as it runs.
  EXPECT_THAT(lines_of("perfhost sched latency"),
              AllOf(Contains(ContainsRegex("^tree-fp:[0-9]+ \\| [5-9][0-9][0-9]\\.[0-9]+ ms")),
                    Contains(StartsWith("tree-optimised:"))));
  EXPECT_THAT(output_of("perfhost sched timehist"), HasSubstr("tree-fp["));
}

class X86GuestUser : public Guest, public ::testing::WithParamInterface<int> {
 protected:
  // Either it works, or its advice does once it is followed.
  void expect_allowed_up_to(int level, const std::string& command) const {
    const auto set_level = "chmod 777 .; rm -f perf.data*; sysctl -qw kernel.perf_event_paranoid=";
    const auto outcome = run(set_level + std::to_string(GetParam()) + "; as-nobody " + command);
    EXPECT_EQ(outcome.status == 0, GetParam() <= level) << command << '\n' << outcome.err;
    if (outcome.status == 0) return;
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("sysctl kernel.perf_event_paranoid=" + std::to_string(level)),
                      HasSubstr("/etc/sysctl.d/"),
                      HasSubstr(GetParam() > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON")));
    output_of(set_level + std::to_string(level) + "; as-nobody " + command);
  }
};

TEST_P(X86GuestUser, GetsWhatTheLevelAllows) {
  expect_allowed_up_to(2, "perfhost profile -e faults -c 1 --call-graph auto,512 tree-optimised");
  EXPECT_EQ(stacks_from_main()["main;tree::left;tree::touch"], 300);
  expect_allowed_up_to(2, "perfhost stat -e faults true");
  expect_allowed_up_to(1, "perfhost record -e faults:k true");
  expect_allowed_up_to(0, "perfhost record -a true");
}

INSTANTIATE_TEST_SUITE_P(Paranoid, X86GuestUser, ::testing::Values(-1, 0, 1, 2, 3),
                         [](const auto& each) {
                           return each.param < 0 ? "minus1" : std::to_string(each.param);
                         });

}  // namespace
}  // namespace perfhost::test
