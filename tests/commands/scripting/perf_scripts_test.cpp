// Runs the scripts that Debian's linux-perf installs, under perf and under perfhost.
#include <sys/syscall.h>

#include "scripting.hpp"
#include "support/postgres_server.hpp"

namespace perfhost::test {
namespace {

constexpr const char* scripts = "/usr/lib/perf-core/scripts/";

class PerfScripts : public Tracing {
 protected:
  void SetUp() override {
    if (!has_perf() || !std::filesystem::exists(scripts))
      GTEST_SKIP() << "perf's scripts are not installed";
    Tracing::SetUp();
  }

  // Some scripts keep a database in /dev/shm, and perf mounts tracefs.
  static std::string command(const std::string& tool, const std::string& script) {
    return "PERL_HASH_SEED=1 PYTHONHASHSEED=1 PYTHONDONTWRITEBYTECODE=1 unshare -m sh -c "
           "'mount -t tmpfs none /dev/shm && exec \"$@\"' - " +
           tool + " script -s " + scripts + script;
  }

  void expect_same(const std::string& script, const std::string& sign,
                   const std::string& filter = "cat") const {
    // perf's Util prints advice among the results when python3-audit is missing.
    const auto theirs =
        output_of(command("perf", script) +
                  " | sed -E '/^Install the (audit-libs|python-audit)/,+5d' | " + filter);
    EXPECT_EQ(output_of(command("perfhost", script) + " | " + filter), theirs) << script;
    EXPECT_THAT(theirs, HasSubstr(sign)) << script;
  }

  // With its symbols in one static program, both tools name everything alike.
  void record_tiny(const std::string& options) const {
    output_of(
        "cc -static -nostdlib -fno-omit-frame-pointer -Wl,--build-id -e begin -o tiny "
        "$SOURCE/tests/commands/scripting/tiny.c");
    record("-e faults:u -c 1 -g " + options + " ./tiny");
  }

  bool has_qt() const { return run(PYTHON_PROGRAM " -c 'import PySide2.QtSql'").status == 0; }
};

TEST_F(PerfScripts, SystemCalls) {
  record(
      "-e raw_syscalls:sys_enter,raw_syscalls:sys_exit sh -c 'known-counts calls 37; ! ls "
      "missing'");
  expect_same("python/syscall-counts.py", " 37\n");
  expect_same("python/syscall-counts-by-pid.py known-counts", " 37\n");
  expect_same("python/failed-syscalls-by-pid.py", "ENOENT");
  expect_same("perl/failed-syscalls.pl", "ls ", "sort");
}

// perf 6.1 leaves a hole in each tuple, and dies of it, unless the event has PERF_FORMAT_LOST.
TEST_F(PerfScripts, PerfCanWalkTheValuesOfOurSamples) {
  record("-e faults -c 1 -d true");
  write("values.py", "def process_event(d): print([list(v) for v in d['sample']['values']])\n");
  const auto ours = output_of("perfhost script -s values.py");
  EXPECT_THAT(ours, HasSubstr("[[0, 0, 0]]"));
  EXPECT_EQ(output_of("unshare -m perf script -s values.py"), ours);
}

// It prints from a thread, at times of its own, so there is no output of perf's to compare with.
TEST_F(PerfScripts, SyscallTopPrintsWhileThePipeIsIdle) {
  // The script forgets the calls that come while it prints, as it does when it starts.
  write("work.sh",
        "until [ -s shown ]; do sleep 0.05; done; sleep 0.3; known-counts calls 37; cat gate");
  const std::string has_row = "grep -qE '^(getpgid|121) ' shown";
  output_of("touch shown; mkfifo gate\n" + with_tracefs() +
            "perfhost record -q -e raw_syscalls:sys_enter -o - timeout 60 sh work.sh | "
            "PYTHONUNBUFFERED=1 perfhost script -s sctop.py 1 >shown &\n"
            "timeout 60 sh -c \"until " +
            has_row +
            "; do sleep 0.05; done\"\n"
            "status=$?; timeout 5 sh -c ': >gate'; wait; exit $status");
  EXPECT_EQ(run(has_row).status, 0);
}

TEST_F(PerfScripts, AreListedAndRunByName) {
  EXPECT_EQ(lines_of("perfhost script -l | sort"), lines_of("perf script -l | sort"));
  const auto script = with_tracefs() + "perfhost script ";
  const auto has_count = ::testing::Contains(::testing::MatchesRegex("(getpgid|121) 37"));
  EXPECT_THAT(lines_of(script + "syscall-counts known-counts calls 37"), has_count);
  output_of(script + "record syscall-counts known-counts calls 37");
  EXPECT_THAT(lines_of(script + "report syscall-counts known-counts"), has_count);
  EXPECT_THAT(lines_of(script + "-s syscall-counts.py"), has_count);
  EXPECT_THAT(lines_of(script + "-s syscall-counts.py python"), Not(has_count));
  EXPECT_THAT(output_of(script + "rw-by-file dd dd if=/dev/zero of=/dev/null bs=1234 count=10"),
              HasSubstr("12340"));
  expect_failure(script + "rw-by-file", "needs <comm>");
  expect_failure(script + "report syscall-counts -i missing", "missing");
  expect_failure(script + "-i perf.data report syscall-counts", "--input must follow");
}

TEST_F(PerfScripts, ReadsAndWrites) {
  record(
      "-e syscalls:sys_enter_read,syscalls:sys_exit_read "
      "-e syscalls:sys_enter_write,syscalls:sys_exit_write "
      "dd if=/dev/zero of=/dev/null bs=1234 count=10 status=none");
  expect_same("perl/rw-by-file.pl dd", "12340", "sort");
  expect_same("perl/rw-by-pid.pl", "12340", "sort");
  expect_same("perl/rwtop.pl", "read counts", "sort -u");
}

TEST_F(PerfScripts, Scheduling) {
  // A FUTEX_WAIT that returns at once, since the word does not hold the value.
  write("wait.pl",
        "my $word = pack 'l', 0; syscall(" + std::to_string(SYS_futex) + ", $word, 0, 1, 0)");
  record("-e syscalls:sys_enter_futex,syscalls:sys_exit_futex perl wait.pl");
  expect_same("python/futex-contention.py", "contended");
  record("-e sched:sched_switch,sched:sched_wakeup sh -c 'sleep 0.01 | cat'");
  expect_same("perl/wakeup-latency.pl", "total_wakeups");
}

TEST_F(PerfScripts, ContextAndUnhandledEvents) {
  record("-e irq:softirq_entry,kmem:kfree known-counts faults 20000");
  expect_same("python/check-perf-trace.py", "kmem__kfree");
  expect_same("perl/check-perf-trace.pl", "kmem::kfree");
  expect_same("python/compaction-times.py", "total: 0ns");
  expect_same("python/powerpc-hcalls.py", "hcall");
}

TEST_F(PerfScripts, Network) {
  write("talk.py", R"(
import socket
own = socket.socket(type=socket.SOCK_DGRAM)
own.bind(("127.0.0.1", 0))
for _ in range(3): own.sendto(b"word", own.getsockname())
own.recv(9)
)");
  // Kernels have added fields to net:*, which the script's handlers refuse under perf too.
  record("-e irq:softirq_entry,irq:softirq_exit,irq:softirq_raise,napi:napi_poll " PYTHON_PROGRAM
         " -S talk.py");
  expect_same("python/netdev-times.py debug", "debug buffer status");
  record("-e skb:kfree_skb " PYTHON_PROGRAM " -S talk.py");
  expect_same("python/net_dropmonitor.py", "LOCATION");
}

TEST_F(PerfScripts, Samples) {
  record_tiny("--phys-data");
  expect_same("python/stackcollapse.py", "begin;touch_odd_pages;touch_pages 4");
  expect_same("python/flamegraph.py -- --format json -o -", "touch_pages");
  expect_same("python/event_analyzing_sample.py", "touch_pages");
  expect_same("python/mem-phys-addr.py", "Memory type");
  expect_same("python/intel-pt-events.py", "touch_pages");
  expect_same("python/arm-cs-trace-disasm.py", "CoreSight");
}

TEST_F(PerfScripts, Counts) {
  if (!has_perf_6_1()) GTEST_SKIP() << "needs perf 6.1, as later ones add up intervals";
  const std::string events = " -e faults/name=cycles/ -e minor-faults/name=instructions/ ";
  output_of("perf stat record" + events + "known-counts faults 50");
  expect_same("python/stat-cpi.py", "cpu -1, thread -1 -> cpi");
  output_of("perf stat record -I 10" + events +
            "sh -c 'sleep 0.03; known-counts faults 50; sleep 0.03'");
  expect_same("python/stat-cpi.py", "cpu -1, thread -1 -> cpi");
}

class PerfExports : public PerfScripts {
 protected:
  void SetUp() override {
    PerfScripts::SetUp();
    if (IsSkipped()) return;
    if (!has_perf_6_1()) GTEST_SKIP() << "needs perf 6.1";
    if (!has_qt()) GTEST_SKIP() << "python3-pyside2.qtsql is not installed";
    record_tiny("--switch-events");
  }
};

TEST_F(PerfExports, Sqlite) {
  for (const std::string tool : {"perf", "perfhost"}) {
    output_of(command(tool, "python/export-to-sqlite.py " + tool + ".db all calls callchains"));
  }
  const auto dump = output_of("sqlite3 perf.db .dump");
  EXPECT_EQ(output_of("sqlite3 perfhost.db .dump"), dump);
  EXPECT_THAT(dump, HasSubstr("'touch_pages'"));
}

TEST_F(PerfExports, Postgresql) {
  const PostgresServer server([this](const std::string& line) { return output_of(line); });
  if (!server.is_running()) GTEST_SKIP() << "PostgreSQL is not installed";
  const std::string client = "export PGHOST=$PWD/server PGPORT=5432 PGUSER=tester; ";
  const auto exported_by = [&](const std::string& tool) {
    output_of(client +
              command(tool, "python/export-to-postgresql.py " + tool + " all calls callchains"));
    return output_of(client + "pg_dump --data-only --inserts " + tool + " | grep ^INSERT");
  };
  const auto dump = exported_by("perf");
  EXPECT_EQ(exported_by("perfhost"), dump);
  EXPECT_THAT(dump, HasSubstr("'touch_pages'"));
}

}  // namespace
}  // namespace perfhost::test
