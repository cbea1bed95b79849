// `trace` on the real kernel, with strace as the truth.
#include <fmt/format.h>

#include "live_trace.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::StartsWith;

TEST_F(LiveTrace, SeesTheCallsAndResultsThatStraceSees) {
  if (!has_strace()) GTEST_SKIP() << "needs strace";
  // Addresses and ids differ between runs.
  const std::string outline =
      R"sh( | tail -n +2 | sed -E 's/\(.*\) += / /; s/ 0x.*//; s/^(.*(pid|tid|sigret).*) .*/\1/; s/^fcntl .*/fcntl/')sh";
  for (const std::string command : {"system-calls files signal", "ls -l /usr/lib /missing"}) {
    run(fmt::format("strace -qq -e signal=none -o truth {0}; {1} -o out {0}", command, trace));
    const auto truth = lines_of("cat truth" + outline);
    EXPECT_GT(truth.size(), 40);
    EXPECT_EQ(lines_of(R"(sed -E 's/^[^:]*\): [^ ]+ //' out)" + outline), truth);
  }
}

TEST_F(LiveTrace, SeesThePathsThatStraceSees) {
  if (!has_strace() || !copies_paths()) GTEST_SKIP() << "needs strace, and Linux 6.19";
  const std::string command = "-e openat,mkdirat,unlinkat,renameat2 system-calls files";
  output_of(fmt::format("strace -o truth {0}; {1} -o out {0}", command, trace));
  const std::string quoted = R"sh(grep -oP '(?<= )"(\\.|[^"])*"' )sh";
  EXPECT_THAT(lines_of(quoted + "truth"), Contains("\"box/missing\""));
  EXPECT_EQ(lines_of(quoted + "out"), lines_of(quoted + "truth"));
}

TEST_F(LiveTrace, DecodesArguments) {
  if (!copies_paths()) GTEST_SKIP() << "needs Linux 6.19";
  const Lines expected = {
      R"(mkdirat(dfd: CWD, pathname: "box", mode: 0750) = 0)",
      R"(openat(dfd: CWD, filename: "box", flags: RDONLY|DIRECTORY) = 3)",
      R"(openat(dfd: 3<box>, filename: "note", flags: RDWR|CREAT|EXCL|CLOEXEC, mode: 0640) = 4)",
      "write(fd: 4<box/note>, buf: ADDRESS, count: 5) = 5",
      "lseek(fd: 4<box/note>, offset: -2, whence: END) = 3",
      "read(fd: 20<box/note>, buf: ADDRESS, count: 16) = 2",
      "ioctl(fd: 20<box/note>, cmd: FIONREAD, arg: ADDRESS) = 0",
      "mmap(addr: 0, len: 5, prot: READ|WRITE, flags: SHARED, fd: 20<box/note>, off: 0) = ADDRESS",
      "read(fd: 4, buf: ADDRESS, count: 1) = -1 EBADF (Bad file descriptor)",
      R"(unlinkat(dfd: 3<box>, pathname: "a \"b\"", flag: 0) = 0)",
      "socket(family: UNIX, type: STREAM|NONBLOCK, protocol: 0) = 4",
      "close(fd: 4<socket>) = 0"};
  // The test's runner may have left descriptors open.
  const std::string closed = " 3>&- 4>&-";
  const auto lines = traced("system-calls files unknown" + closed);
  EXPECT_THAT(lines, ::testing::IsSupersetOf(expected));
  EXPECT_THAT(lines, Contains(ContainsRegex("^syscall_999.arg0: 0x1, .*arg5: 0x6. = -1 ENOSYS")));
  EXPECT_THAT(traced("-e lseek system-calls files" + closed), ElementsAre(expected[4]));
  EXPECT_THAT(traced("-e mkdirat --no-paths system-calls files"),
              ElementsAre("mkdirat(dfd: CWD, pathname: ADDRESS, mode: 0750) = 0"));
}

TEST_F(LiveTrace, MarksAPathThatTheKernelCut) {
  if (!copies_paths()) GTEST_SKIP() << "needs Linux 6.19";
  output_of(trace + "record touch " + std::string(250, 'p'));
  EXPECT_THAT(traced("-i perf.data -e openat"),
              Contains(ContainsRegex(R"(filename: "p{16,249}"\.\.\., flags)")));
}

TEST_F(LiveTrace, KeepsTheCommonestPathsWhenFilesRunShort) {
  if (!copies_paths()) GTEST_SKIP() << "needs Linux 6.19";
  const auto outcome = run("ulimit -n $((32 * $(getconf _NPROCESSORS_ONLN))); " + trace +
                           "record system-calls files; perfhost trace -i perf.data");
  EXPECT_THAT(outcome.err, HasSubstr("commonest"));
  EXPECT_THAT(outcome.err, HasSubstr("filename: \"box/missing\""));
  EXPECT_THAT(outcome.err, HasSubstr("oldname: 0x"));
}

TEST_F(LiveTrace, CountsWhatStraceCounts) {
  if (!has_strace()) GTEST_SKIP() << "needs strace";
  const std::string command = " dd if=/dev/zero of=/dev/null bs=1 count=5000";
  output_of("strace -c -U name,calls,errors -o truth" + command + ";" + trace + "-s -o out" +
            command);
  const auto counts = lines_of("awk '/%$/ && !/events/ { print $1, $2, $3 }' out | sort");
  EXPECT_THAT(counts, Contains(StartsWith("write 500")));
  EXPECT_EQ(counts,
            lines_of("awk '$2 + 0 > 0 && $1 != \"total\" { print $1, $2, $3 + 0 }' truth | sort"));
}

TEST_F(LiveTrace, TimesASleep) {
  output_of(trace + "--duration 199 -e '*sleep,getppid' -o out system-calls nap threads");
  const auto durations = lines_of(R"(sed -nE 's/.*\( *([0-9.]+) ms.*nanosleep.*/\1/p' out)");
  ASSERT_EQ(durations.size(), 1);
  EXPECT_GE(std::stod(durations[0]), 199);
  EXPECT_LT(calls_in("out").size(), 100);
}

TEST_F(LiveTrace, FollowsThreadsAndChildren) {
  const std::string command = "-e getppid env timeout 100 system-calls threads";
  EXPECT_EQ(traced(command).size(), 300);
  EXPECT_THAT(lines_of("grep -o 'system-calls/[0-9]*' out | sort | uniq -c | awk '{ print $1 }'"),
              ElementsAre("100", "100", "100"));
  EXPECT_THAT(traced("--no-inherit " + command), ElementsAre());
}

TEST_F(LiveTrace, ExitsAsTheCommandDoes) {
  EXPECT_EQ(run(trace + "-e close sh -c 'exit 42'").status, 42);
  EXPECT_EQ(run(trace + "-s sh -c 'kill -KILL $$'").status, 137);
  EXPECT_EQ(run(trace + "record --no-paths -- sh -c 'exit 7'").status, 7);
  const auto missing = run(trace + "-e close no-such-program");
  EXPECT_EQ(missing.status, 127);
  EXPECT_THAT(missing.err, HasSubstr("no-such-program"));
}

TEST_F(LiveTrace, LeavesTheStandardStreamsToTheCommand) {
  const auto outcome = run("echo hello | " + trace + "'-e write' cat | cat");
  EXPECT_EQ(outcome.out, "hello\n");
  EXPECT_THAT(content_lines(outcome.err), ElementsAre(ContainsRegex("write.fd: 1<pipe:.* = 6$")));
}

TEST_F(LiveTrace, StopsWhenItHasShownEnoughOrCannotWrite) {
  const std::string endless = " sh -c 'while :; do echo; sleep 0.01; done' >/dev/null";
  EXPECT_EQ(traced("-e write --max-events 3" + endless).size(), 3);
  expect_failure(trace + "-e write -o /dev/full" + endless, "No space left");
}

TEST_F(LiveTrace, ShowsARunningProcessWhileItRuns) {
  // It ends once it has read its own call in the output.
  write("watcher", R"(exec 7<watcher; touch ready
                      until grep -qs "/$$ dup.(oldfd: 7" out; do
                        ((SECONDS < 100)) || exit 1
                        exec 8<&7 8<&-; sleep 0.01
                      done)");
  for (const std::string target : {"-t $pid", "-a", "-p $pid"}) {
    output_of(fmt::format(R"(rm -f out ready; bash watcher & pid=$!
                             until test -e ready; do sleep 0.01; done
                             {} -o out -e 'dup*' --no-paths {} & tracer=$!
                             wait $pid; seen=$?
                             test '{}' != -a || kill $tracer
                             wait $tracer && exit $seen)",
                          trace, target, target));
  }
  EXPECT_THAT(calls_in("out"), Contains(HasSubstr("/watcher>, newfd: 8")));
}

TEST_F(LiveTrace, ShowsCallStacks) {
  for (const std::string mode : {"dwarf", "auto"}) {
    const auto lines = traced("-e lseek --call-graph " + mode + " system-calls files");
    ASSERT_GE(lines.size(), 5) << mode;
    EXPECT_THAT(lines[1], HasSubstr("lseek"));
    EXPECT_THAT(lines, Contains(ContainsRegex("^use_files .*/system-calls.$")));
    EXPECT_THAT(lines.back(), StartsWith("_start ("));
  }
  EXPECT_EQ(traced("-e mkdirat --max-stack 2 system-calls files").size(), 3);
  EXPECT_THAT(traced("-e lseek --max-stack 99 --kernel-syscall-graph system-calls files"),
              Contains(HasSubstr("[kernel.kallsyms]")));
}

TEST_F(LiveTrace, ShowsTracepoints) {
  const auto exec = StartsWith("sched:sched_process_exec(filename=/bin/true pid=");
  EXPECT_THAT(traced("-e sched:sched_process_exec /bin/true"), ElementsAre(exec));
  EXPECT_THAT(traced("-e sched:sched_process_exec,exit_group /bin/true"),
              ElementsAre(exec, "exit_group(error_code: 0) = ?"));
  EXPECT_THAT(traced("-e syscalls:sys_enter_lseek,lseek system-calls files"),
              ElementsAre(StartsWith("syscalls:sys_enter_lseek(fd: "), StartsWith("lseek(fd: ")));
}

TEST_F(LiveTrace, ReadsItsOwnRecordingsAndThoseOfPerf) {
  const auto live = traced("system-calls files");
  output_of(trace + "record system-calls files; perfhost trace -i perf.data -o out");
  EXPECT_EQ(calls_in("out").size(), live.size());
  const auto failures = traced("--failure system-calls files");
  EXPECT_THAT(failures, Each(HasSubstr(" = -1 E")));
  output_of(trace + "record -o - system-calls files | perfhost trace -i - --failure -o out");
  EXPECT_EQ(calls_in("out"), failures);
  if (!has_perf_6_1()) GTEST_SKIP() << "the rest needs perf 6.1";
  EXPECT_EQ(
      lines_of(prefix + "perf trace -i perf.data --failure 2>&1 | grep 'at(dfd.* = -1 E'").size(),
      lines_of("grep 'at(' out").size());
  output_of(prefix + "perf trace record system-calls files; perfhost trace -i perf.data -o out");
  EXPECT_EQ(calls_in("out").size(), live.size());
  EXPECT_THAT(calls_in("out"), Contains(HasSubstr("offset: -2, whence: END) = 3")));
}

}  // namespace
}  // namespace perfhost::test
