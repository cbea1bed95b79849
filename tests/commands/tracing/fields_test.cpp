#include "support/sandbox.hpp"
#include "support/traced_recording.hpp"

namespace perfhost::test {
namespace {

using Traced = TracedRecording;

class Fields : public Sandbox {
 protected:
  Fields() {
    recording.add_switch(1, 0, {"sh", 7}, 1, {"ls", 10});
    recording.add_switch(2, 0, {"sh", 7}, 1, {"ls", 10});
    recording.add_switch(3, 0, {"sh", 7}, 0, {"cat", 9});
    recording.add_switch(4, 0, {"a b\033", 8}, 1, {"cat", 9});
    recording.add_about(Traced::waking, 5, 0, {"sh", 7}, {"ls", 10});
    write("perf.data", recording.bytes());
  }

  Lines report(const std::string& options) const { return lines_of("perfhost report " + options); }

  Traced recording{{Traced::context_switch, Traced::waking}};
};

TEST_F(Fields, ScriptPrintsThemAndCountsTheDamaged) {
  recording.add(Traced::context_switch, 6, 0, {"sh", 7}, "short");
  write("perf.data", recording.bytes());
  const auto outcome = run(
      "perfhost script -F event,trace --time 1.003,1.003 && perfhost script -F trace | tail -2");
  EXPECT_THAT(content_lines(outcome.out),
              ElementsAre("sched:sched_switch: prev_comm=sh prev_state=R ==> next_pid=9",
                          "comm=ls pid=10", "[damaged payload]"));
  EXPECT_THAT(outcome.err, HasSubstr("1 payloads do not fit"));
}

TEST_F(Fields, ThePayloadIsTheDefaultKey) {
  EXPECT_THAT(report(""), ElementsAre("50.00% prev_comm=sh prev_state=S ==> next_pid=10",
                                      "25.00% prev_comm=a b? prev_state=S ==> next_pid=9",
                                      "25.00% prev_comm=sh prev_state=R ==> next_pid=9",
                                      "100.00% comm=ls pid=10"));
  EXPECT_EQ(report("--raw-trace").front(), "50.00% sh 7 1 ls 10");
  EXPECT_EQ(report("--raw-trace -s trace").front(),
            "50.00% prev_comm=sh prev_pid=7 prev_state=1 next_comm=ls next_pid=10");
}

TEST_F(Fields, EachIsAKeyOfItsOwnEvent) {
  EXPECT_THAT(report("-s prev_comm"), ElementsAre("75.00% sh", "25.00% a b?", "100.00%"));
  for (const std::string name : {"", "sched_switch.", "sched:sched_switch.", "switch.", "%1."}) {
    EXPECT_THAT(report("-s " + name + "next_pid"), ElementsAre("50.00% 9", "50.00% 10", "100.00%"));
  }
  EXPECT_THAT(report("-s waking.pid,prev_state"),
              ElementsAre("75.00% S", "25.00% R", "100.00% 10"));
  EXPECT_EQ(report("-s prev_state/raw").front(), "75.00% 1");
  EXPECT_THAT(report("-s common_pid"), ElementsAre("75.00% 7", "25.00% 8", "100.00% 7"));
  EXPECT_EQ(report("-s 'sched:sched_switch.*'").front(), "50.00% sh 7 S ls 10");
  EXPECT_EQ(report("-s trace_fields").back(), "100.00% ls 10");
  EXPECT_THAT(report("-F sample,prev_state --format csv"),
              testing::IsSupersetOf({"event,samples,prev_state", "sched:sched_switch,3,1"}));
  EXPECT_EQ(report("--group -s next_pid,waking.comm -F sample").size(), 3);
}

TEST_F(Fields, MakeHierarchiesAndDiffs) {
  EXPECT_THAT(report("--hierarchy -s prev_comm,cpu,next_pid"),
              ElementsAre("75.00% sh", "75.00% 000", "50.00% 10", "25.00% 9", "25.00% a b?",
                          "25.00% 000", "25.00% 9", "100.00% 000"));
  for (int time = 6; time < 10; ++time) recording.add_switch(time, 0, {"sh", 7}, 1, {"cat", 9});
  write("after.data", recording.bytes());
  EXPECT_THAT(lines_of("perfhost diff -s next_pid perf.data after.data"),
              testing::IsSupersetOf({"50.00% +25.00% 9", "50.00% -25.00% 10"}));
}

TEST_F(Fields, AMistypedKeyGetsTheNearestNames) {
  expect_failure("perfhost report -s prev_com", "Did you mean: prev_comm");
  expect_failure("perfhost report -s sched_switch.nxt_pid", "Did you mean: sched_switch.next_pid");
  expect_failure("perfhost report -s symbl", "symbol");
  CustomRecording plain;
  plain.event("cycles", {});
  write("perf.data", plain.bytes());
  expect_failure("perfhost report -s trace_fields", "has nothing for the sort key");
}

TEST_F(Fields, CostsAreOrderedFromTheLargest) {
  CustomRecording loads;
  loads.event("loads", {.sample_period = 1, .sample_type = PERF_SAMPLE_WEIGHT});
  for (const std::uint64_t weight : {20, 30, 10})
    loads.sample(0, weight, 1, CustomRecording::words({weight}));
  write("perf.data", loads.bytes());
  EXPECT_THAT(report("-F local_weight"), ElementsAre("30", "20", "10"));
  EXPECT_THAT(report("-F weight"), ElementsAre("30", "20", "10"));
}

class LiveFields : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    prefix = with_tracefs();
    if (prefix.empty() || !has_perf()) GTEST_SKIP() << "needs tracefs and perf";
  }

  std::string prefix;
};

TEST_F(LiveFields, ScriptPrintsWhatPerfPrints) {
  for (const std::string recorder : {"perf", "perfhost"}) {
    output_of(prefix + recorder +
              " record -q -e sched:sched_switch,sched:sched_process_exec,kmem:kmalloc,"
              "raw_syscalls:sys_enter,timer:hrtimer_start sleep 0.01");
    const auto expected = output_of(prefix + "perf script");
    EXPECT_THAT(expected, HasSubstr("function=hrtimer_wakeup"));
    // Later versions of perf leave more room for a pid.
    EXPECT_EQ(lines_of("perfhost script"), content_lines(expected));
    if (part_needs_perf_6_1()) {
      EXPECT_EQ(output_of("perfhost script"), expected);
    }
  }
  const std::string folder_of_plugins = "/usr/lib/traceevent/plugins";
  if (!std::filesystem::exists(folder_of_plugins))
    GTEST_SKIP() << "the rest needs libtraceevent's plugins";
  const auto with_plugins = "env TRACEEVENT_PLUGIN_DIR=" + folder_of_plugins;
  const auto text = output_of(with_plugins + " perfhost script");
  EXPECT_THAT(text, HasSubstr("] S ==> "));
  EXPECT_EQ(text, output_of(prefix + with_plugins + " perf script"));
}

TEST_F(LiveFields, AreReadFromAPipe) {
  for (const std::string recorder : {"perf", "perfhost"}) {
    output_of(prefix + recorder +
              " record -q -o - -e syscalls:sys_enter_getpgid known-counts calls 6 >pipe.data");
    EXPECT_THAT(lines_of("cat pipe.data | perfhost report -F sample,getpgid.pid/raw"),
                ElementsAre("3 0", "3 1"));
  }
}

}  // namespace
}  // namespace perfhost::test
