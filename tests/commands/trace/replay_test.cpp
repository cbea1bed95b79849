// `trace -i` on recordings whose every time and value is chosen here.
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"
#include "support/trace_formats.hpp"

namespace perfhost::test {
namespace {

// All calls are by thread 5. Times are in microseconds.
class CallRecording : public CustomRecording {
 public:
  explicit CallRecording(const std::string& machine) {
    for (const std::uint64_t id : {0, 1, 2}) {
      event("event" + std::to_string(id), {.type = PERF_TYPE_TRACEPOINT,
                                           .config = id,
                                           .sample_period = 1,
                                           .sample_type = PERF_SAMPLE_RAW,
                                           .inherit = 1});
    }
    architecture(machine);
    const FormatField number{"long id", 8, true};
    feature(1, encoder_.tracing_data(
                   "raw_syscalls",
                   {format_text("sys_enter", 0, {number, {"unsigned long args[6]", 48}}, "\"\""),
                    format_text("sys_exit", 1, {number, {"long ret", 8, true}}, "\"\""),
                    format_text("vfs_getname", 2, {{"char pathname[32]", 32}}, "\"\"")}));
    note(PERF_RECORD_COMM, 0, 0, words({pair(5, 5)}) + padded("app"));
  }

  void enter(int time, long number, std::vector<long> arguments = {}) {
    arguments.resize(6);
    auto fields = encoder_.number(number, 8);
    for (const long each : arguments) fields += encoder_.number(each, 8);
    add(0, time, fields);
  }
  void leave(int time, long number, long result) {
    add(1, time, encoder_.number(number, 8) + encoder_.number(result, 8));
  }
  void call(int time, int duration, long number, const std::vector<long>& arguments, long result) {
    enter(time, number, arguments);
    leave(time + duration, number, result);
  }
  void open(int time, const std::string& path, long result) {
    enter(time, SYS_openat, {AT_FDCWD, 0x1000, O_RDONLY});
    add(2, time + 1, TraceEncoder::text(path, 32));
    leave(time + 2, SYS_openat, result);
  }
  void lose(int time, std::uint64_t count) {
    note(PERF_RECORD_LOST, 0, nanoseconds(time), words({100, count}));
  }

  void add(int event, int time, const std::string& fields) {
    const auto payload = encoder_.common(event) + fields + std::string(4, '\0');
    sample(event, nanoseconds(time), 0x10, encoder_.number(std::ssize(payload), 4) + payload);
  }

 private:
  static std::uint64_t nanoseconds(int time) { return 7'000'000'000 + std::uint64_t{1000} * time; }

  TraceEncoder encoder_;
};

std::string this_machine() {
  utsname names{};
  uname(&names);
  return names.machine;
}

class Replay : public Sandbox {
 protected:
  Lines shown(const std::string& options = "") const {
    write("calls.data", calls.bytes());
    return lines_of("perfhost trace -i calls.data -o - " + options);
  }

  void add_mixed_calls() {
    calls.call(0, 1000, SYS_read, {0, 0, 1}, 1);
    calls.call(2000, 3000, SYS_read, {9, 0, 1}, -EBADF);
    calls.call(6000, 500, SYS_close, {0}, 0);
  }

  CallRecording calls{this_machine()};
};

TEST_F(Replay, SwitchesHideCallsButDescriptorsAreStillFollowed) {
  calls.open(0, "/etc/motd", 3);
  calls.call(1000, 10, SYS_close, {3}, 0);
  EXPECT_THAT(shown("--switch-off event2"), ElementsAre());
  calls.call(2000, 10, SYS_getpid, {}, 5);
  calls.open(3000, "/etc/hosts", 4);
  calls.call(4000, 10, SYS_close, {4}, 0);
  EXPECT_THAT(shown("--switch-on event2 --switch-off event2 -e close"),
              ElementsAre(HasSubstr("close(fd: 3</etc/motd>)")));
}

TEST_F(Replay, JoinsEntriesAndExits) {
  calls.leave(0, SYS_execve, 0);
  calls.call(1000, 2500, SYS_kill, {-1, 15}, -EPERM);
  calls.call(4000, 10, SYS_read, {0, 0xbeef, 8}, -512);
  calls.enter(5000, SYS_exit_group, {3});
  EXPECT_THAT(
      shown(),
      ElementsAre(
          "0.000 ( ): app/5 ... [continued]: execve() = 0",
          "1.000 ( 2.500 ms): app/5 kill(pid: -1, sig: TERM) = -1 EPERM (Operation not permitted)",
          "4.000 ( 0.010 ms): app/5 read(fd: 0, buf: 0xbeef, count: 8) = ? ERESTARTSYS "
          "(Interrupted by a signal)",
          "5.000 ( ): app/5 exit_group(error_code: 3) = ?"));
  EXPECT_THAT(shown("-T --no-comm -e exit_group"),
              ElementsAre("7005.000 ( ): 5 exit_group(error_code: 3) = ?"));
}

TEST_F(Replay, TellsANegativeNumberFromTheEndOfASigreturn) {
  calls.leave(0, -1, 0);
  calls.call(1000, 10, -1, {}, -ENOSYS);
  calls.call(2000, 10, -7, {}, -ENOSYS);
  calls.enter(3000, SYS_rt_sigreturn);
  calls.leave(3010, -1, 0);
  using ::testing::ContainsRegex;
  EXPECT_THAT(shown(), ElementsAre(ContainsRegex("0.010 ms.* syscall_-1.* = -1 ENOSYS"),
                                   ContainsRegex("0.010 ms.* syscall_-7.* = -1 ENOSYS"),
                                   ContainsRegex("0.010 ms.* rt_sigreturn.* = 0")));
}

TEST_F(Replay, ChoosesCalls) {
  add_mixed_calls();
  const auto first = ::testing::StartsWith("0.000");
  const auto second = ::testing::StartsWith("2.000");
  const auto third = ::testing::StartsWith("6.000");
  EXPECT_THAT(shown("-e 'rea*'"), ElementsAre(first, second));
  EXPECT_THAT(shown("-e '!read,write'"), ElementsAre(third));
  EXPECT_THAT(shown("--failure"), ElementsAre(second));
  EXPECT_THAT(shown("--duration 0.6"), ElementsAre(first, second));
  EXPECT_THAT(shown("--max-events 1"), ElementsAre(first));
  EXPECT_THAT(shown("--filter-pids 5"), ElementsAre());
}

TEST_F(Replay, Summarises) {
  add_mixed_calls();
  using ::testing::_;
  EXPECT_THAT(shown("-s --errno-summary"),
              ElementsAre("Summary of events:", "app (5), 6 events, 100.0%",
                          "syscall calls errors total min avg max stddev", _, _,
                          "read 2 1 4.000 1.000 2.000 3.000 50.00%", "EBADF: 1",
                          "close 1 0 0.500 0.500 0.500 0.500 0.00%",
                          "All threads, in msec:", "calls errors total median p90 p99 max name",
                          "2 1 4.000 1.000 3.000 3.000 3.000 read",
                          "1 0 0.500 0.500 0.500 0.500 0.500 close"));
  EXPECT_EQ(shown("-S").size(), 3 + shown("-s").size());
}

TEST_F(Replay, NamesADescriptorOnlyWhileItIsSure) {
  calls.open(0, "/a\n\033[2J", 3);
  calls.call(10, 1, SYS_dup, {3}, 4);
  calls.call(20, 1, SYS_close, {3}, 0);
  calls.call(30, 1, SYS_fsync, {3}, 0);
  calls.call(40, 1, SYS_fsync, {4}, 0);
  calls.lose(50, 12);
  calls.call(60, 1, SYS_fsync, {4}, 0);
  EXPECT_THAT(shown("-e file,fsync"),
              ElementsAre(HasSubstr(R"((dfd: CWD, filename: "/a\n\033[2J", flags: RDONLY) = 3)"),
                          HasSubstr("(fd: 3)"), HasSubstr(R"((fd: 4</a\n\033[2J>))"),
                          "LOST 12 events!", HasSubstr("(fd: 4)")));
  EXPECT_THAT(run("perfhost trace -i calls.data -s -o out").err, HasSubstr("12 samples were lost"));
}

TEST_F(Replay, PassesOverAShortPayload) {
  calls.add(0, 0, std::string(8, '\0'));
  calls.call(10, 1, SYS_getppid, {}, 1);
  EXPECT_THAT(shown(), ElementsAre(HasSubstr("getppid() = 1")));
}

TEST_F(Replay, RefusesWhatItCannotRead) {
  write("foreign.data", CallRecording("s390x").bytes());
  expect_failure("perfhost trace -i foreign.data", "from s390x");
  CustomRecording plain;
  plain.event("cpu-clock", {.type = PERF_TYPE_SOFTWARE});
  plain.architecture(this_machine());
  plain.sample(0, 1, 0x10);
  write("plain.data", plain.bytes());
  expect_failure("perfhost trace -i plain.data", "has no system calls");
  expect_failure("perfhost trace -i plain.data -o plain.data", "names the recording itself");
  EXPECT_EQ(read("plain.data"), plain.bytes());
  expect_failure("perfhost trace -i plain.data true", "-i takes no command");
  expect_failure("perfhost trace -i plain.data -m 8", "not for -i");
  expect_failure("perfhost trace -e opnat true", "openat");
  expect_failure("perfhost trace --duration -1 true", "negative");
  expect_failure("perfhost trace --no-syscalls true", "needs a tracepoint");
  expect_failure("TRACEFS_PATH=$PWD perfhost trace true", "tracefs is not mounted");
}

}  // namespace
}  // namespace perfhost::test
