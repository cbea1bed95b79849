// The command lines that other tools give to `perf`, and what they read from its output.
#include <fmt/format.h>

#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::MatchesRegex;

// Such tools show what comes on standard error to their users, or take it for a failure.
class Downstream : public LiveSandbox {
 protected:
  Downstream() {
    write("spin.c", R"(#include <time.h>
#include <stdlib.h>
static inline __attribute__((always_inline)) void step(void) {
  for (volatile int count = 0; count < 100000; ++count) {}
}
__attribute__((noinline)) void spin(int tenths) {
  while (clock() < tenths * CLOCKS_PER_SEC / 10) step();
}
int main(int argc, char** argv) { spin(argc > 1 ? atoi(argv[1]) : 2); })");
    output_of("gcc -g -fno-omit-frame-pointer -Wl,--build-id spin.c -o spin");
  }

  std::string as_perf(const std::string& command) const {
    const auto outcome = run("PATH=$BUILD/lib/perfhost/bin:$PATH; " + command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
    for (const auto& line : content_lines(outcome.err)) {
      EXPECT_THAT(line, ::testing::ContainsRegex("^. perf record: (Woken up|Captured and wrote) "))
          << command;
    }
    return outcome.out;
  }
  Lines lines(const std::string& command) const { return content_lines(as_perf(command)); }
  void record_stacks() const { as_perf("perf record -e cpu-clock:u -g --sample-cpu ./spin"); }
  bool sees_all_cpus() const { return run("perfhost stat -a -e cpu-clock true").status == 0; }

  void write_branches() const {
    constexpr auto words = CustomRecording::words;
    CustomRecording recording;
    recording.event("branches", {.sample_type = PERF_SAMPLE_BRANCH_STACK});
    recording.note(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, 1,
                   words({CustomRecording::pair(5, 5), 0x1000, 0x2000, 0, 0, 0, 0, 5}) +
                       CustomRecording::padded("/no/app"));
    recording.sample(0, 2, 0x1100, words({1, 0x1010, 0x1100, 2}));
    write("branches.data", recording.bytes());
  }

  const std::string frames =
      "\n\t +[0-9a-f]+ spin\\+0x[0-9a-f]+ \\(/[^\n]*/spin\\)"
      "\n\t +[0-9a-f]+ main\\+0x[0-9a-f]+ \\(/[^\n]*/spin\\)\n";
};

TEST_F(Downstream, CargoFlamegraph) {
  for (const std::string compression : {"", "-z=3"}) {
    as_perf("perf record -F 997 --call-graph dwarf,64000 -g " + compression + " -o F ./spin");
    EXPECT_THAT(as_perf("perf evlist -v -i F"), HasSubstr("sample_stack_user: 64000"));
    EXPECT_THAT(as_perf("perf script --force -i F"), ContainsRegex(" step[^ ]* \\(inlined\\)"));
    EXPECT_THAT(as_perf("perf script --force --no-inline -i F"),
                ::testing::AllOf(ContainsRegex(frames), Not(HasSubstr("(inlined)"))));
  }
}

TEST_F(Downstream, StackcollapseInfernoAndSpeedscope) {
  record_stacks();
  const std::string time = " +\\[[0-9]{3}\\] +[0-9]+\\.[0-9]{6}: +";
  EXPECT_THAT(as_perf("perf script"), ::testing::AllOf(ContainsRegex("\n\nspin +[0-9]+" + time +
                                                                     "[0-9]+ +cpu-clock:u: *\n\t"),
                                                       ContainsRegex(frames)));
  EXPECT_THAT(as_perf("perf script -F comm,pid,tid,cpu,time,event,ip,sym,dso,trace"),
              ::testing::AllOf(ContainsRegex("\n\nspin +[0-9]+/[0-9]+" + time + "cpu-clock:u:"),
                               ContainsRegex("\n\t +[0-9a-f]+ main \\(/")));
  EXPECT_THAT(as_perf("perf script -F+srcline"), HasSubstr("\n  spin.c:9"));
  EXPECT_THAT(as_perf("perf script --header"), ContainsRegex("\n# cmdline : [^\n]* record -e"));
}

TEST_F(Downstream, FirefoxProfilerAndGprofiler) {
  record_stacks();
  EXPECT_THAT(as_perf("perf script -F +pid"), ContainsRegex("^spin +[0-9]+/[0-9]+ "));
}

// At the usual rate, Hotspot's small buffer overflows whenever the machine stalls for 8 ms.
TEST_F(Downstream, Hotspot) {
  const auto options = as_perf("perf version --build-options");
  const auto help = as_perf("perf record --help");
  for (const auto* line :
       {" zstd: [ on  ]", " libtraceevent: [ on  ]", " aio: [ on  ]", " libbfd: [ OFF ]"}) {
    EXPECT_THAT(options, HasSubstr(line));
  }
  for (const auto* flag : {"--sample-cpu", "--switch-events", "--aio", "--compression-level"}) {
    EXPECT_THAT(help, HasSubstr(flag));
  }
  as_perf(R"(mkfifo ctl ack; exec 3<>ctl 4<>ack; ./spin 300 & spinner=$!; trap 'kill $spinner' EXIT
    until grep -q spin /proc/$spinner/comm; do :; done
    perf record -o F --call-graph dwarf,8192 --aio -z --sample-cpu --mmap-pages 64 --switch-events \
      --pid $spinner -F 100 -D -1 --control fifo:ctl,ack & recorder=$!
    echo enable >&3; read -t 30 -u 4; sleep 0.3; echo stop >&3; wait $recorder)");
  EXPECT_THAT(as_perf("perf script -i F"), ContainsRegex(frames));
}

// The reader takes nothing for a second, by when a buffer of this size would have overflowed.
TEST_F(Downstream, AioKeepsDrainingWhileTheOutputIsBlocked) {
  as_perf(
      "perf record --aio=2 -e faults:u -c 1 -m 512 -o - known-counts faults 100000 | "
      "{ sleep 1; cat; } >F");
  EXPECT_GE(samples_by("comm", "-i F").at("known-counts"), 100000);
  expect_failure("perfhost record --aio=5 true", "at most 4");
}

TEST_F(Downstream, Bolt) {
  as_perf("perf record -e cpu-clock:u -o F ./spin");
  EXPECT_THAT(lines("perf buildid-list -f -i F"), Contains(MatchesRegex("[0-9a-f]{40} /.*/spin")));
  EXPECT_THAT(lines("perf script -F pid,event,ip -f -i F"),
              Each(MatchesRegex("[0-9]+ cpu-clock:u: [0-9a-f]+")));
  EXPECT_THAT(
      as_perf("perf script --show-mmap-events --no-itrace -f -i F"),
      ContainsRegex("PERF_RECORD_MMAP2 [0-9]+/[0-9]+: \\[0x[^\n]*\\]: r-xp /[^\n]*/spin\n"));
  EXPECT_THAT(as_perf("perf script --show-task-events -f -i F"),
              HasSubstr("PERF_RECORD_COMM exec: spin:"));
  expect_failure(
      "perfhost script -F pid,event,addr,ip -f -i F",
      "Samples for 'cpu-clock:u' event do not have ADDR attribute set. Cannot print 'addr' field.");
  write_branches();
  EXPECT_THAT(lines("perf script -F pid,ip,brstack -f -i branches.data"),
              ElementsAre(::testing::StartsWith("5 1100 0x1010/0x1100/P/-/-/0")));
}

TEST_F(Downstream, LlvmProfgen) {
  write_branches();
  const auto mapping =
      HasSubstr("PERF_RECORD_MMAP2 5/5: [0x1000(0x2000) @ 0 00:00 0 0]: r-xp /no/app");
  EXPECT_THAT(lines("perf script --show-mmap-events -F comm,pid -i branches.data"),
              Contains(mapping));
  EXPECT_THAT(lines("perf script --show-mmap-events -F ip,brstack --pid 5,6 -i branches.data"),
              ElementsAre(mapping, ::testing::StartsWith("1100 0x1010/0x1100/")));
}

TEST_F(Downstream, Toplev) {
  EXPECT_THAT(as_perf("perf --version"), ContainsRegex("^perf version 6\\.12\\.[0-9]"));
  const std::string events = " -e '{software/config=0,name=clock/,faults},duration_time' ";
  const auto counted =
      ElementsAre(HasSubstr(";clock;"), HasSubstr(";faults;"), HasSubstr(";duration_time;"));
  EXPECT_THAT(lines("perf stat -x';' --log-fd 3" + events + "./spin 3>&1"), counted);
  EXPECT_THAT(lines("perf stat -x';' --log-fd 3 -I 100" + events + "./spin 3>&1"),
              Each(ContainsRegex("^[0-9]+\\.[0-9]{9};")));
  EXPECT_THAT(
      lines("perf stat record -o F" + events + "./spin 2>log; perf stat report -x';' -i F 2>&1"),
      counted);
  if (!sees_all_cpus()) GTEST_SKIP() << "this user may not count on all CPUs";
  EXPECT_THAT(lines("perf stat -x';' --log-fd 1 -a -A" + events + "true"),
              Each(ContainsRegex("^CPU[0-9]+;")));
  EXPECT_THAT(lines("perf stat -x';' --log-fd 1 -a --per-core" + events + "true"),
              Each(ContainsRegex("^S[0-9]+-D[0-9]+-C[0-9]+;[0-9]+;")));
}

TEST_F(Downstream, MagicTrace) {
  as_perf(R"(./spin 300 & spinner=$!; trap 'kill $spinner' EXIT
    perf record --timestamp --event=cycles/freq=1000/u --per-thread -t $spinner sleep 0.3)");
  write("keep.c", "int filter_event(void* data, const void* sample, void* context) { return 0; }");
  output_of("gcc -shared -fPIC keep.c -o keep.so");
  for (const std::string filter : {"", " --dlfilter ./keep.so"}) {
    EXPECT_THAT(
        lines("perf script --ns --itrace=bep "
              "-F pid,tid,time,flags,ip,addr,sym,symoff,synth,dso,event,period" +
              filter),
        Contains(MatchesRegex(
            "[0-9]+/[0-9]+ [0-9]+\\.[0-9]{9}: [0-9]+ .* spin\\+0x[0-9a-f]+ \\(.*/spin\\)")));
  }
}

TEST_F(Downstream, RustcPerf) {
  const std::string count = "([0-9]+|<not supported>)";
  EXPECT_THAT(
      lines("perf stat -x';' -e instructions:u,cycles:u,task-clock,faults --log-fd 1 ./spin"),
      ElementsAre(
          ContainsRegex("^" + count + ";;instructions:u;[0-9]+;[0-9.]+;"),
          ContainsRegex("^" + count + ";;cycles:u;"),
          ContainsRegex("^[0-9.]+;msec;task-clock(:u)?;[0-9]+;100.00;[0-9.]+;CPUs utilized"),
          ContainsRegex("^[0-9]+;;faults(:u)?;[0-9]+;100.00;")));
}

TEST_F(Downstream, JmhAnd0x) {
  EXPECT_THAT(
      lines("perf stat --log-fd 2 --field-separator , --event faults,cycles -I 100 ./spin 2>&1"),
      Contains(MatchesRegex("0\\.[0-9]{9},[0-9]+,,faults.*")));
  const bool has_pmu =
      as_perf("perf stat -e instructions:u true 2>&1").find("<not") == std::string::npos;
  as_perf(std::string(R"(perf record "-F 1000" "-e cycles,)") +
          (has_pmu ? "instructions" : "faults") + R"(" -oFILE ./spin)");
  EXPECT_THAT(lines("perf evlist -F -i FILE"),
              ElementsAre(HasSubstr("freq=1000"), HasSubstr("freq=1000")));
}

TEST_F(Downstream, Perfcollect) {
  if (!sees_all_cpus()) GTEST_SKIP() << "this user may not sample on all CPUs";
  as_perf("perf record -k 1 -g -a -F 1000 -e cpu-clock -N ./spin 1");
  EXPECT_THAT(as_perf("perf buildid-list --with-hits"), HasSubstr("/spin\n"));
  as_perf("perf inject --input perf.data --jit --output G");
  EXPECT_GT(samples_by("symbol", "--dsos spin -i G").at("[.] spin"), 0);
}

TEST_F(Downstream, CPythonsTests) {
  as_perf("perf record -F 9999 -g -k 1 --call-graph dwarf ./spin");
  as_perf("perf inject --jit -i perf.data -o G");
  EXPECT_THAT(as_perf("perf report -g -i G"), ContainsRegex("main\n +spin\n"));
}

TEST_F(Downstream, Perfanno) {
  record_stacks();
  const auto table =
      as_perf("perf report -g none -F sample,srcline,symbol --stdio --full-source-path");
  EXPECT_THAT(table, ContainsRegex("\n# Samples: [0-9K]+ +of event 'cpu-clock:u'\n"));
  EXPECT_THAT(content_lines(table), Contains(MatchesRegex("[0-9]+ /.*/spin.c:4 \\[\\.\\] spin")));
  EXPECT_THAT(lines("perf report -g folded,0,caller,srcline,branch,count --no-children --stdio"),
              Contains(MatchesRegex("[0-9]+ .*main spin.c:9;spin spin.c:7.*")));
}

TEST_F(Downstream, EveryFlagOfPerfIsServedOrRefusedAsLeftOut) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  for (const std::string command :
       {"annotate", "buildid-cache", "buildid-list",    "c2c report", "config", "data convert",
        "diff",     "evlist",        "inject",          "kallsyms",   "kmem",   "kvm",
        "kwork",    "list",          "lock contention", "mem",        "probe",  "record",
        "report",   "sched",         "script",          "stat",       "test",   "timechart",
        "top",      "trace"}) {
    const auto help = output_of("perfhost " + command + " --help");
    const auto flags = lines_of("perf " + command + " --list-opts | tr ' ' '\\n' || true");
    EXPECT_THAT(flags, Not(::testing::IsEmpty())) << command;
    for (const auto& flag : flags) {
      const auto name = flag.substr(flag.starts_with("--no-") ? 5 : 2);
      if (::testing::Value(help, ContainsRegex("--(no-)?" + name + "[ ,\\[\n]"))) continue;
      expect_failure(fmt::format("perfhost {} {}", command, flag),
                     "perf has '" + flag + "', which perfhost leaves out: ");
    }
  }
}

// hotspot, samply, pprof and AutoFDO read the file themselves.
TEST_F(Downstream, OtherReadersMeetOnlyOldRecordTypes) {
  as_perf("perf record --call-graph auto --embed-symbols ./spin");
  EXPECT_THAT(lines("perf report --stats | grep -o '[A-Z0-9_]* events:' | sort -u"),
              Each(MatchesRegex("(TOTAL|MMAP2?|COMM|EXIT|FORK|SAMPLE|KSYMBOL|(UN)?THROTTLE|LOST|"
                                "FINISHED_ROUND) events:")));
}

}  // namespace
}  // namespace perfhost::test
