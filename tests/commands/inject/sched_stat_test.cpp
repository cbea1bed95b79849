#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"
#include "support/trace_formats.hpp"

namespace perfhost::test {
namespace {

class SleepTimes : public Sandbox {
 protected:
  enum Event : std::uint64_t { switch_out, sleep, exit };

  SleepTimes() {
    std::vector<std::string> formats;
    for (const std::string name : {"sched_switch", "sched_stat_sleep", "sched_process_exit"}) {
      recording.event("sched:" + name, {.type = PERF_TYPE_TRACEPOINT,
                                        .config = 1 + formats.size(),
                                        .sample_type = PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW});
      formats.push_back(format_text(name, static_cast<int>(1 + formats.size()),
                                    {{"pid_t pid", 4, true}}, "\"pid=%d\", REC->pid"));
    }
    auto data = encoder.tracing_data("sched", formats);
    data.resize((data.size() + 7) / 8 * 8);
    recording.record(66, 0, CustomRecording::words({data.size()}));
    header = recording.bytes() + data;
    header_records = recording.bytes().size();
  }

  void add(Event event, std::uint64_t time, std::uint64_t thread, std::uint64_t ip,
           std::uint64_t period = 1, int subject = 0) {
    recording.record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
                     CustomRecording::words(
                         {100 + event, ip, CustomRecording::pair(thread, thread), time, period}) +
                         encoder.number(12, 4) + encoder.common(static_cast<int>(1 + event)) +
                         encoder.number(subject, 4));
    write("in", header + recording.bytes().substr(header_records));
  }

  CustomRecording recording;
  TraceEncoder encoder;
  std::string header;
  std::size_t header_records;
};

TEST_F(SleepTimes, GoToWhereTheSleeperSwitchedOut) {
  add(sleep, 30, 9, 0xf, 2000, 7);  // Another CPU's buffer came first.
  add(sleep, 60, 9, 0xf, 500, 8);
  add(sleep, 90, 9, 0xf, 1, 7);
  add(sleep, 95, 9, 0xf, 1, 6);
  add(switch_out, 10, 7, 0xa);
  add(switch_out, 20, 8, 0xb);
  add(switch_out, 40, 8, 0xc);
  add(exit, 80, 7, 0xd);
  output_of("perfhost inject -s -i in -o out");
  EXPECT_THAT(lines_of("perfhost script -i out --ns -F tid,time,period,event,ip"),
              ElementsAre("7 0.000000030: 2000 sched:sched_switch: a",
                          "8 0.000000060: 500 sched:sched_switch: c"));
}

TEST_F(SleepTimes, ThatAreMissingAreExplained) {
  add(switch_out, 10, 7, 0xa);
  EXPECT_THAT(run("perfhost inject -s -i in -o out").err, HasSubstr("sched_schedstats"));
  CustomRecording other;
  other.event("cycles", {});
  write("in", other.bytes());
  expect_failure("perfhost inject -s -i in -o out", "needs a recording with sched:sched_switch");
}

using RealSleepTimes = LiveSandbox;

// The only statistic that needs no sysctl is the running time.
TEST_F(RealSleepTimes, EqualPerfs) {
  const auto prefix = with_tracefs();
  if (prefix.empty() || !has_perf()) GTEST_SKIP() << "this needs tracefs and perf";
  output_of(prefix +
            "perfhost record -q -N -g -e sched:sched_switch,sched:sched_stat_runtime -o in "
            "sh -c 'sleep 0.01; sleep 0.01'");
  const std::string rest =
      " inject -s -i in -o out && perfhost script -i out --ns -F tid,time,period,event,ip";
  const auto ours = lines_of("perfhost" + rest);
  EXPECT_FALSE(ours.empty());
  const std::string periods = " script -i out -F tid,period,event";
  EXPECT_EQ(lines_of(prefix + "perf" + periods), lines_of("perfhost" + periods));
  EXPECT_EQ(ours, lines_of(prefix + "perf" + rest));
}

}  // namespace
}  // namespace perfhost::test
