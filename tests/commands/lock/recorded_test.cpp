// Recordings whose times are chosen, for what a real program cannot be made to do exactly.
#include <linux/futex.h>

#include <cerrno>

#include "lock_table.hpp"
#include "support/custom_recording.hpp"
#include "support/trace_formats.hpp"

namespace perfhost::test {
namespace {

constexpr int spin = 1, write_flag = 4, mutex = 32;

// Of process 5. Times are in microseconds, and each call's stack is one address.
class LockRecording : public CustomRecording {
 public:
  LockRecording() {
    const FormatField address{"void * lock_addr", 8};
    const std::vector<std::pair<std::string, std::vector<FormatField>>> tracepoints = {
        {"lock:contention_begin", {address, {"unsigned int flags", 4}}},
        {"lock:contention_end", {address}},
        {"syscalls:sys_enter_futex", {{"u32 * uaddr", 8}, {"int op", 8}, {"u32 val", 8}}},
        {"syscalls:sys_exit_futex", {{"long ret", 8, true}}}};
    std::vector<std::string> formats;
    for (const auto& [name, fields] : tracepoints) {
      event(name, {.type = PERF_TYPE_TRACEPOINT,
                   .config = formats.size(),
                   .sample_period = 1,
                   .sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW});
      formats.push_back(format_text(name.substr(name.find(':') + 1),
                                    static_cast<int>(formats.size()), fields, "\"\""));
    }
    feature(1, encoder_.tracing_data("lock", formats));
  }

  void begin(std::uint64_t time, int tid, std::uint64_t lock, int flags, int cpu = 0) {
    add(0, time, tid, cpu, words({lock}) + encoder_.number(flags, 4));
  }
  void end(std::uint64_t time, int tid, std::uint64_t lock, int cpu = 0) {
    add(1, time, tid, cpu, words({lock}));
  }
  void sleep(std::uint64_t time, int tid, std::uint64_t word, std::uint64_t value = 2) {
    add(2, time, tid, 0, words({word, FUTEX_WAIT_PRIVATE, value}));
  }
  void resume(std::uint64_t time, int tid, int result = 0) {
    add(3, time, tid, 0, encoder_.number(result, 8));
  }
  void wake(std::uint64_t time, int tid, std::uint64_t word) {
    add(2, time, tid, 0, words({word, FUTEX_WAKE_PRIVATE, 1}));
    resume(time + 1, tid, 1);
  }

 private:
  void add(int kind, std::uint64_t time, int tid, int cpu, const std::string& fields) {
    auto payload = encoder_.common(kind, tid) + fields;
    payload.resize((payload.size() + 11) / 8 * 8 - 4);
    const auto code = static_cast<std::uint64_t>(tid) << 12;
    record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
           words({static_cast<std::uint64_t>(100 + kind), code,
                  pair(5, static_cast<std::uint64_t>(tid)), time * 1000,
                  static_cast<std::uint64_t>(cpu), 2, PERF_CONTEXT_USER, code}) +
               encoder_.number(std::ssize(payload), 4) + payload);
  }

  TraceEncoder encoder_;
};

class RecordedLocks : public Sandbox {
 protected:
  // Some cells of each row, joined by blanks.
  Lines cells(const std::string& options, const Lines& columns) {
    write("perf.data", recording.bytes());
    Lines all;
    for (const auto& row : lock_rows(output_of(lock_contention + options), columns.front())) {
      auto& line = all.emplace_back();
      for (const auto& column : columns) line += (line.empty() ? "" : " ") + row.at(column);
    }
    return all;
  }

  Lines totals(const std::string& options = "-l") {
    return cells(options, {"contended", "wait_total_ns", "wait_max_ns", "type", "lock"});
  }

  void add_kernel_waits() {
    recording.begin(100, 6, 0xa0, mutex | spin);
    recording.begin(110, 6, 0xa0, mutex);
    recording.begin(120, 6, 0xb0, spin);
    recording.end(123, 6, 0xb0);
    recording.end(400, 6, 0xa0, 1);
    recording.begin(500, 7, 0xb0, spin, 1);
    recording.end(505, 7, 0xb0, 1);
    recording.begin(600, 7, 0xc0, write_flag, 1);
    recording.end(650, 7, 0xc0, 1);
  }

  LockRecording recording;
};

TEST_F(RecordedLocks, PairTheKernelsNestedWaits) {
  add_kernel_waits();
  EXPECT_THAT(totals(), ElementsAre("1 300000 300000 mutex 0xa0", "1 50000 50000 rwsem:W 0xc0",
                                    "2 8000 5000 spinlock 0xb0"));
  EXPECT_THAT(cells("-t", {"tid", "wait_total_ns"}), ElementsAre("6 303000", "7 55000"));
  EXPECT_THAT(lines_of("perfhost lock report -E 1"),
              ElementsAre(::testing::StartsWith("2 2 4.00 us 8.00 us 5.00 us 3.00 us spinlock")));
}

TEST_F(RecordedLocks, AreChosenAndOrderedByPerfsOptions) {
  add_kernel_waits();
  const auto locks = [&](const std::string& options) { return cells("-l " + options, {"lock"}); };
  EXPECT_THAT(locks("-k contended -E 2"), ElementsAre("0xb0", "0xa0"));
  EXPECT_THAT(locks("-k wait_min"), ElementsAre("0xb0", "0xc0", "0xa0"));
  EXPECT_THAT(locks("-Y rwsem,spinlock"), ElementsAre("0xc0", "0xb0"));
  EXPECT_THAT(locks("-L a0,0xb0"), ElementsAre("0xa0", "0xb0"));
  EXPECT_THAT(locks("-C 1"), ElementsAre("0xc0", "0xb0"));
  EXPECT_THAT(locks("-S 0x7000"), ElementsAre("0xc0", "0xb0"));
  EXPECT_THAT(locks("--all-user"), ElementsAre());
  EXPECT_THAT(lines_of("perfhost lock -i perf.data con -t -F wait_min -E 1 --format csv"),
              ElementsAre("wait_min_ns,tid,comm", "3000,6,:6"));
}

TEST_F(RecordedLocks, LeaveOutAWaitThatLostAnEnd) {
  recording.end(50, 6, 0xa0);
  recording.begin(100, 6, 0xa0, spin);
  recording.begin(900, 6, 0xa0, spin);
  recording.end(910, 6, 0xa0);
  recording.begin(950, 6, 0xa0, spin);
  EXPECT_THAT(totals(), ElementsAre("1 10000 10000 spinlock 0xa0"));
}

TEST_F(RecordedLocks, TellTheIdleTasksOfCpusApart) {
  recording.begin(100, 0, 0xa0, spin, 0);
  recording.begin(101, 0, 0xa0, spin, 1);
  recording.end(110, 0, 0xa0, 0);
  recording.end(121, 0, 0xa0, 1);
  EXPECT_THAT(totals(), ElementsAre("2 30000 20000 spinlock 0xa0"));
}

TEST_F(RecordedLocks, CountTheSleepsOfOneAttemptAsOneWait) {
  recording.sleep(100, 6, 0xa0);
  recording.wake(200, 7, 0xa0);
  recording.resume(210, 6);
  recording.sleep(212, 6, 0xa0);
  recording.wake(500, 8, 0xa0);
  recording.resume(510, 6);
  recording.wake(520, 6, 0xa0);
  recording.sleep(530, 6, 0xa0);
  recording.resume(560, 6, -ETIMEDOUT);
  recording.sleep(570, 6, 0xa0);
  recording.resume(575, 6, -EAGAIN);
  EXPECT_THAT(totals(), ElementsAre("3 445000 410000 user-mutex 0xa0"));
  EXPECT_THAT(cells("-v", {"role", "wait_ns", "stack"}),
              ElementsAre("waiter 445000 [unknown]+0x6000", "holder 300000 [unknown]+0x8000",
                          "holder 100000 [unknown]+0x7000"));
}

TEST_F(RecordedLocks, ChargeEachHolderForAllWhoWaitMeanwhile) {
  recording.sleep(100, 6, 0xa0);
  recording.sleep(200, 7, 0xa0);
  recording.sleep(300, 8, 0xa0);
  recording.wake(1000, 9, 0xa0);
  for (const int tid : {6, 7, 8}) {
    const auto time = 1000 + 10 * static_cast<std::uint64_t>(tid - 5);
    recording.resume(time - 5, tid);
    recording.wake(time, tid, 0xa0);
  }
  const auto stacks = cells("-v", {"role", "wait_ns", "stack"});
  EXPECT_THAT(Lines(stacks.begin() + 3, stacks.end()),
              ElementsAre("holder 2400000 [unknown]+0x9000", "holder 20000 [unknown]+0x6000",
                          "holder 10000 [unknown]+0x7000"));

  output_of("perfhost inject -i perf.data -o file.data");
  const auto table = output_of("perfhost lock contention -v -i file.data --save waits.data");
  EXPECT_EQ(output_of("perfhost lock contention -v -i waits.data"), table);
}

TEST_F(RecordedLocks, GoToTheThreadThatHeldTheLockAtFirst) {
  recording.sleep(100, 6, 0xa0);
  recording.sleep(200, 7, 0xa0);
  recording.wake(1000, 9, 0xa0);
  recording.resume(1010, 6);
  recording.sleep(1020, 8, 0xa0);
  recording.wake(1100, 6, 0xa0);
  recording.resume(1110, 7);
  recording.wake(1200, 7, 0xa0);
  recording.resume(1210, 8);
  recording.sleep(1300, 6, 0xa0);
  recording.resume(1330, 6, -ETIMEDOUT);
  recording.wake(1400, 8, 0xa0);
  EXPECT_THAT(cells("--lock-owner", {"contended", "wait_total_ns", "tid", "owner"}),
              ElementsAre("2 1820000 9 :9", "1 190000 6 :6", "1 30000 -1 [unknown]"));
}

TEST_F(RecordedLocks, MayFollowTheirRecords) {
  add_kernel_waits();
  write("perf.data", recording.bytes());
  for (const std::string action : {"contention", "report"}) {
    EXPECT_EQ(output_of("perfhost lock -D " + action),
              output_of("perfhost script -D; perfhost lock " + action));
  }
}

TEST_F(RecordedLocks, TakeNoCounterOrSignalForAMutex) {
  for (const std::uint64_t turn : {1, 2, 3}) {  // Two threads take turns by one counter.
    recording.sleep(100 * turn, 6, 0xa0, turn);
    recording.resume(100 * turn + 10, 6);
    recording.wake(100 * turn + 20, 6, 0xa0);
  }
  recording.sleep(500, 7, 0xb0);  // Its sleeper never wakes it.
  recording.wake(510, 6, 0xb0);
  recording.resume(520, 7);
  EXPECT_THAT(totals(), ElementsAre());
  EXPECT_THAT(totals("-Y futex"),
              ElementsAre("3 30000 10000 futex 0xa0", "1 20000 20000 futex 0xb0"));
}

TEST_F(RecordedLocks, CountAWaitThatNeverEndsUpToTheEnd) {
  recording.sleep(100, 6, 0xa0);
  recording.resume(110, 6);
  recording.wake(120, 6, 0xa0);
  recording.sleep(200, 6, 0xa0);
  recording.wake(899, 7, 0xb0);
  EXPECT_THAT(totals(), ElementsAre("2 710000 700000 user-mutex 0xa0"));
}

TEST_F(RecordedLocks, RefuseWhatCannotBeDoneAndSayWhatCan) {
  write("perf.data", recording.bytes());
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"contention -ob", "do not name their owner"},
           {"info", "use `perfhost lock contention` with -t or -l"},
           {"contention -t -l", "another option has chosen what the rows are"},
           {"contention -Y spinlok", "spinlock"},
           {"contention -k total", "unknown field 'total'"},
           {"contention -b --all-user", "--all-user cannot go with"},
           {"contention -i perf.data true", "-i cannot go with a command"},
           {"contention -m 4M", "--mmap-pages needs a command"},
           {"contention --format folded true", "is for `export`"},
           {"contention --lock-cgroup", "lock record --all-cgroups"},
           {"contention --save waits.data", "is no perf.data file"}})
    expect_failure("perfhost lock " + arguments, message);
  CustomRecording other;
  other.event("cycles", {});
  write("perf.data", other.bytes());
  expect_failure("perfhost lock report", "make it with 'perfhost lock record'");
}

}  // namespace
}  // namespace perfhost::test
