// Page faults, run times, filters, cgroups and delays.
#include <fmt/format.h>
#include <sched.h>

#include "live_trace.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::SizeIs;
using ::testing::StartsWith;

using TraceChoices = LiveTrace;

TEST_F(TraceChoices, PageFaultsNameTheCodeAndThePlace) {
  write("p.c", R"(#include <fcntl.h>
    #include <sys/mman.h>
    void touch(char* page) { *page = 1; }
    int main(void) {
      const int both = PROT_READ | PROT_WRITE;
      touch(mmap((void*)0x5000000, 9, both, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) + 7);
      touch(mmap(0, 9, both, MAP_PRIVATE, open("p.c", O_RDONLY), 0) + 5);
    })");
  const auto touches = [&](const std::string& arguments) {
    output_of(trace + "-o out " + arguments);
    return lines_of(R"(sed -nE 's/.* (m..fault .touch)\+0x\w+/\1/p' out | sed s,$PWD/,,)");
  };
  const Lines both = {"minfault [touch] => //anon@0x5000007 (d.)",
                      "minfault [touch] => p.c@0x5 (d.)"};
  output_of("cc -o p p.c");
  EXPECT_EQ(touches("-F min ./p"), both);
  EXPECT_THAT(calls_in("out"), Each(StartsWith("minfault ")));
  EXPECT_EQ(touches("-F all --syscalls ./p"), both);
  EXPECT_THAT(calls_in("out"), Contains(StartsWith("exit_group(")));
  EXPECT_THAT(touches("-F -- ./p"), ElementsAre());

  output_of(trace + "record --no-paths -F all ./p");
  EXPECT_EQ(touches("-i perf.data"), both);
  const auto count = lines_of("grep -c minfault out").at(0);
  EXPECT_THAT(touches("-F maj -i perf.data"), ElementsAre());
  EXPECT_THAT(output_of("perfhost trace -s -o - -i perf.data"),
              HasSubstr(", " + count + " minfaults\n"));
  expect_failure(trace + "-F some true", "expected maj, min or all");
}

TEST_F(TraceChoices, SchedGivesTheTimeOnACpu) {
  write("p.c", R"(#include <time.h>
    #include <unistd.h>
    int main(void) {
      usleep(100000);
      for (const clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;) {}
      return !getppid();
    })");
  output_of("cc -o p p.c; " + trace + "--sched -e '*sleep,getppid' -o out ./p");
  const auto number = [&](const std::string& pattern) {
    return std::stod(output_of("sed -nE 's/" + pattern + "/\\1/p' out"));
  };
  const double running = number(".* events, .*, ([0-9.]+) msec$");
  EXPECT_GT(running, 25);
  output_of(
      trace +
      "record --no-paths --sched system-calls nap nap; perfhost trace --sched -i perf.data -o out");
  const double asleep = number("^   clock_nanosleep +2 +0 +([0-9.]+).*");
  const double whole = number(" *([0-9.]+) .*exit_group\\(.*");
  EXPECT_LT(number(".* events, .*, ([0-9.]+) msec$"), whole - asleep + 300);
  output_of(trace + "record --no-paths true");
  expect_failure("perfhost trace --sched -i perf.data", "'trace record --sched'");
}

TEST_F(TraceChoices, SchedSeesAThreadThatMakesNoCall) {
  // The command ends once the loop has had 20 more ticks of 10 ms.
  output_of(R"(sh -c 'while :; do :; done' & loop=$!; trap 'kill $loop' EXIT; export loop
    )" + trace +
            R"(--sched -s -o out -p $loop sh -c 'ticks() { cut -d" " -f14 /proc/$loop/stat; }
      end=$(($(ticks) + 20)); while test $(ticks) -lt $end; do sleep 0.05; done')");
  EXPECT_GT(std::stod(output_of("sed -nE 's/^ sh .* events, .*, ([0-9.]+) msec$/\\1/p' out")), 100);
}

TEST_F(TraceChoices, AFilterIsForTheLastEvents) {
  EXPECT_THAT(traced("-e syscalls:sys_enter_lseek -e syscalls:sys_enter_read --filter 'count < 17' "
                     "--filter 'count > 1' --force-btf system-calls files"),
              ElementsAre(StartsWith("syscalls:sys_enter_lseek("), HasSubstr("count: 16)")));
  expect_failure(trace + "-e read --filter 'fd == 1' true",
                 "must follow an -e that names a tracepoint");
  expect_failure(trace + "-e syscalls:sys_enter_read --filter 'absent == 1' true", "absent == 1");
}

TEST_F(TraceChoices, ACgroup) {
  const auto root = run("grep -m1 ' cgroup2 ' /proc/mounts | cut -d' ' -f2 | tr -d '\\n'").out;
  if (root.empty() || run("test -w " + root).status != 0) GTEST_SKIP() << "needs root, and cgroup2";
  output_of(
      fmt::format(R"(name=perfhost-trace-$$; group={}/$name; mkdir $group; trap 'rmdir $group' EXIT
    {}-G $name -e chdir -o out sh -c "cd /tmp; echo \$\$ >$group/cgroup.procs; sleep 0.01; cd /usr")",
                  root, trace));
  EXPECT_THAT(calls_in("out"), ElementsAre(ContainsRegex("^chdir.filename: (\"/usr\"|ADDRESS)")));
  expect_failure(trace + "-G any -p $$", "-G cannot be combined with -p");
}

TEST_F(TraceChoices, ADelay) {
  EXPECT_THAT(traced("-D 100000 -e getppid system-calls threads"), ElementsAre());
  EXPECT_THAT(
      traced("-D 50 -e write --max-events 2 sh -c 'while :; do echo; sleep 0.01; done' >log"),
      ElementsAre(HasSubstr("write("),
                  StartsWith("write(fd: 1, ")));  // The first may have begun earlier.
}

TEST_F(TraceChoices, ALimitOnReadingMappings) {
  EXPECT_THAT(run(trace + "-e chdir --call-graph fp --proc-map-timeout 0 -p $$ true").err,
              HasSubstr("cut short the mappings"));
}

TEST_F(TraceChoices, LinesWithDeepStacks) {
  const auto depth = traced("-e lseek --call-graph dwarf system-calls files").size() - 1;
  const auto with_at_least = [&](std::size_t frames) {
    return traced(fmt::format("-e lseek --min-stack {} system-calls files", frames));
  };
  EXPECT_THAT(with_at_least(depth), SizeIs(depth + 1));
  EXPECT_THAT(with_at_least(depth + 1), ElementsAre());
}

TEST_F(TraceChoices, SamplesAndStatistics) {
  const auto cpu = std::to_string(sched_getcpu());
  const auto lines =
      traced("-e exit_group --sort-events --print-sample taskset -c " + cpu + " true");
  EXPECT_THAT(lines, Contains(ContainsRegex(
                         R"(^raw_syscalls:sys_enter [0-9.]+ true [0-9]+/[0-9]+ \[)" + cpu + "]$")));
  if (!copies_paths()) GTEST_SKIP() << "needs Linux 6.19";
  output_of(trace + "-o out -e unlinkat,lseek --tool_stats system-calls files");
  EXPECT_THAT(read("out"),
              ContainsRegex("Stats:\n  vfs_getname : 3\n proc_getname: [1-9][0-9]*\n$"));
}

}  // namespace
}  // namespace perfhost::test
