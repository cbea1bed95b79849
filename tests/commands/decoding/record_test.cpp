// Recording from a simulated PMU. The kernel's own records are real, and the trace is a stepped
// one.
#include "support/custom_recording.hpp"
#include "support/simulated_machine.hpp"
#include "support/spe_recording.hpp"
#include "traced.hpp"

namespace perfhost::test {
namespace {

class Tracing : public Traced {
 protected:
  void SetUp() override {
    step_through("traced-static", "plain");
    if (steps.empty()) GTEST_SKIP() << "programs cannot be single-stepped here";
    if (run("taskset -c 0 perfhost record -e dummy:u true").status != 0) {
      GTEST_SKIP() << "events cannot be opened on CPU 0";
    }
    machine.add_pmu("intel_pt", 4242,
                    {{"format/pt", "config:0"},
                     {"format/cyc", "config:1"},
                     {"format/mtc", "config:9"},
                     {"format/tsc", "config:10"},
                     {"format/noretcomp", "config:11"},
                     {"format/branch", "config:13"},
                     {"format/mtc_period", "config:14-17"},
                     {"format/psb_period", "config:24-27"},
                     {"caps/mtc", "1"},
                     {"caps/mtc_periods", "249"},
                     {"caps/psb_cyc", "0"},
                     {"tsc_art_ratio", "100:2"},
                     {"max_nonturbo_ratio", "20"}});
    machine.add_pmu("intel_bts", 4242, {});
    machine.add_pmu("ticker", 4242, {});
    machine.add_pmu("arm_spe_0", 4242,
                    {{"format/ts_enable", "config:0"},
                     {"format/pa_enable", "config:1"},
                     {"format/load_filter", "config:33"},
                     {"format/min_latency", "config2:0-11"},
                     {"caps/min_interval", "1024"},
                     {"cpumask", "0"}});
  }

  // `meanwhile` runs once the PMU has written all, with the recorder as $!.
  Outcome record(const std::string& options, const std::string& trace,
                 const std::string& meanwhile = ":") const {
    write("trace", trace);
    auto outcome = run(std::string("rm -f go fed stop; ") + simulated + options +
                       " " HELPERS "/traced-static &\n" +
                       "while [[ ! -e fed ]] && kill -0 $! 2>/dev/null; do sleep 0.01; done\n" +
                       meanwhile + "\ntouch stop; wait $!");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
  }

  // Several times what a ring of one page holds.
  std::string long_trace(std::uint64_t ticks = 0) {
    PtWriter writer;
    writer.ticks = ticks;
    for (branches.clear(); writer.bytes().size() < 15000;
         branches = branches + branches_of(steps)) {
      writer.add_turn(steps);
    }
    return writer.bytes();
  }

  void expect_last_branches(std::size_t least, std::size_t most) const {
    const auto lines = script(branch_view);
    EXPECT_GT(lines.size(), least);
    ASSERT_LT(lines.size(), most);
    EXPECT_TRUE(same_lines(lines, {branches.end() - std::ssize(lines), branches.end()}));
  }

  std::string simulated =
      "SYSFS_PATH=$PWD/sys LD_PRELOAD=" HELPERS "/libsimulated-pmu.so taskset -c 0 perfhost ";
  SimulatedMachine machine{folder};
  Lines branches;
};

TEST_F(Tracing, AThreadsTraceGoesRoundASmallRing) {
  record("record -e intel_pt/tsc=0/u --per-thread -m,1", long_trace());
  EXPECT_TRUE(same_lines(script(branch_view), branches));
  EXPECT_THAT(script("--itrace=b -F comm,ip,dso | awk '$2 != 0 { print $1, $3 }' | uniq"),
              ElementsAre("traced-static (" HELPERS "/traced-static)"));
  EXPECT_THAT(output_of("perfhost buildid-cache -l"), HasSubstr("traced-static"));
  // perf cannot read a packet that goes on in the next buffer.
  record("record -e intel_pt/tsc=0/u --per-thread -Se", long_trace());
  EXPECT_TRUE(same_lines(script(branch_view), branches));
  expect_as_perf(std::string("script") + branch_view);
}

TEST_F(Tracing, ACpusTraceHasTheKernelsTimesAndSwitches) {
  constexpr std::uint64_t the_time = 0x656d6954656854;  // The PMU replaces it.
  const auto outcome = record("record -e intel_pt//u", long_trace(the_time));
  EXPECT_THAT(output_of("perfhost evlist -v"), HasSubstr("config: 0xe601,"));
  EXPECT_THAT(lines_of("perfhost report -D"),
              AllOf(Contains("Per-cpu maps 1"), Contains("TSC:CTC numerator 100")));
  EXPECT_TRUE(same_lines(script(branch_view), branches));
  EXPECT_THAT(script("--itrace=b -F comm,cpu | uniq"), ElementsAre("traced-static [000]"));
  if (outcome.err.find("clock") != std::string::npos) GTEST_SKIP() << "the kernel hides its clock";
  EXPECT_THAT(
      script(
          "--itrace=b --show-task-events -F time,event | grep -o -E 'exec:|branches|EXIT' | uniq"),
      ElementsAre("exec:", "branches", "EXIT"));
  expect_as_perf("script --itrace=b --ns -F comm,tid,cpu,time,ip");
}

TEST_F(Tracing, ATraceCanBePiped) {
  record("record -e intel_pt/tsc=0/u --per-thread -o - >piped.data", long_trace());
  EXPECT_TRUE(same_lines(lines_of(std::string("cat piped.data | perfhost script") + branch_view),
                         branches));
}

TEST_F(Tracing, BtsRecordsStayWholeAtTheEndOfTheRing) {
  branches = branches_of(steps, true);
  simulated.insert(0, "RECORD_SIZE=24 ");
  record("record -e intel_bts//u -m 16,2", bts_records(steps));
  EXPECT_TRUE(same_lines(script(branch_view), branches));
  record("record -e intel_bts//u -m,1 -Se", bts_records(steps));
  expect_last_branches(169, 171);
}

TEST_F(Tracing, ASnapshotHasTheEndOfTheTrace) {
  const std::string start = "record -e intel_pt/tsc=0/u --per-thread -m,1 ";
  const auto trace = long_trace();
  const std::size_t in_ring = branches.size() * 4096 / trace.size();
  record(start + "-S", trace,
         "kill -USR2 $!; until perfhost report -q --stats | grep 'AUXTRACE '; do sleep 0.01; done");
  expect_last_branches(in_ring / 2, 2 * in_ring);
  record(start + "-Se1K", trace);
  expect_last_branches(0, in_ring / 2);
  output_of("mkfifo commands answers");
  record(start + "-Se --control fifo:commands,answers", trace,
         "echo snapshot >commands; read -r <answers");
  EXPECT_THAT(lines_of("perfhost report --stats"), Contains(HasSubstr("AUXTRACE events: 2")));
  expect_last_branches(in_ring / 2, in_ring * 3 / 2);
  EXPECT_THAT(record(start + "-S", trace).err, HasSubstr("no snapshot was taken"));
}

TEST_F(Tracing, AuxSampleAsksForTheTraceInSamplesAndSavesNoOther) {
  machine.add_pmu("intel_pt", 4242, {{"caps/psb_cyc", "1"}, {"caps/psb_periods", "3f"}});
  const std::string start = "record -e '{intel_pt//u,page-faults/period=1/u}' -m,2 --aux-sample";
  // It would wait for ever on a ring that is neither drained nor overwritten.
  record(start, long_trace());
  const auto events = lines_of("perfhost evlist -v");
  EXPECT_THAT(events.at(0), AllOf(HasSubstr("config: 0xe601,"), Not(HasSubstr("AUX"))));
  EXPECT_THAT(events.at(1), AllOf(HasSubstr("AUX"), HasSubstr("aux_sample_size: 4096")));
  EXPECT_THAT(script("--itrace=be -F event | uniq"), ElementsAre("page-faults/period=1/u:"));
  record(start + "=4000 -g", "");
  EXPECT_THAT(lines_of("perfhost evlist -v").at(1), HasSubstr("aux_sample_size: 4000"));
  EXPECT_THAT(script("-F ip,sym"), Contains(HasSubstr("main")));
}

TEST_F(Tracing, SampledOperationsHaveTheKernelsTimesAndThreads) {
  constexpr std::uint64_t the_time = 0x656d6954656854;
  std::string trace;
  Lines loads;
  for (std::uint64_t index = 0; index < 100; ++index) {
    trace += SpeOperation{.ip = steps[0].ip / 4 * 4, .address = 0x1000 + index, .ticks = the_time}
                 .bytes();
    loads.push_back("traced-static [000] " + hex(0x1000 + index));
  }
  const auto outcome = record("record -e arm_spe//u", trace);
  EXPECT_THAT(lines_of("perfhost evlist -v"),
              ElementsAre(AllOf(HasSubstr("config: 0x1,"), HasSubstr("}: 1024,")),
                          AllOf(HasSubstr("mmap_data: 1"), HasSubstr("context_switch: 1"))));
  const std::string view = "--itrace=M -F comm,cpu,addr";
  EXPECT_TRUE(same_lines(script(view), loads));
  if (outcome.err.find("clock") != std::string::npos) GTEST_SKIP() << "the kernel hides its clock";
  EXPECT_THAT(
      script("--itrace=M --show-task-events -F time,event | grep -o -E 'exec:|memory|EXIT' | uniq"),
      ElementsAre("exec:", "memory", "EXIT"));
  expect_as_perf("script --itrace=M --ns -F cpu,time,addr");
}

TEST_F(Tracing, TheSamplingOfOperationsHasAPeriodAndMayHavePhysicalAddresses) {
  const auto event_of = [this](const std::string& options) {
    record("record " + options, "");
    return lines_of("perfhost evlist -v").front();
  };
  EXPECT_THAT(event_of("-e arm_spe/load_filter/u -c 8192"),
              AllOf(HasSubstr("config: 0x200000001,"), HasSubstr("}: 8192,")));
  EXPECT_THAT(event_of("-e arm_spe_0/period=2048,ts_enable=0/u -c 8192 --per-thread"),
              AllOf(Not(HasSubstr("config:")), HasSubstr("}: 2048,")));
  if (!part_needs(getuid() == 0, "needs root")) return;
  for (const auto* options : {"-e arm_spe//u --phys-data", "-e arm_spe/pa_enable/u"})
    EXPECT_THAT(event_of(options), AllOf(HasSubstr("config: 0x3,"), HasSubstr("PHYS_ADDR")));
}

TEST_F(Tracing, AThirdPartysDecoderRecordsAndReads) {
  const std::string plugin = "--plugin $BUILD/sdk/examples/ticker.so ";
  constexpr std::uint64_t late = std::uint64_t{1} << 62;
  record(plugin + "record -e ticker//u --per-thread",
         CustomRecording::words({late, steps[0].ip, 41, late + 1, 0, 99}));
  EXPECT_THAT(lines_of("perfhost " + plugin + "script -F event,synth,ip,sym"),
              ElementsAre("tick: 41 degrees " + hex(steps[0].ip) + " main",
                          HasSubstr("code 1: Too hot to tell")));
  EXPECT_THAT(run("perfhost script").err,
              HasSubstr("no plugin has a decoder for its type, which is 1000"));
}

TEST_F(Tracing, WhatCannotBeRecordedIsRefused) {
  const std::map<std::string, std::string> refusals = {
      {"-e intel_pt/cyc/u", "this CPU's trace has no 'cyc'"},
      {"-e intel_pt/mtc_period=2/u", "is one of 0, 3, 6, 9, not 2"},
      {"-e intel_pt/tsc=0/u", "add --per-thread"},
      {"-e intel_pt//u -m,1024", "use a smaller -m,PAGES"},
      {"-e intel_pt//u -z", "cannot be recorded with -z"},
      {"-e intel_pt//u -k mono", "cannot be recorded with -k"},
      {"-e intel_pt//u,intel_bts//u", "only one hardware trace"},
      {"-e intel_bts//u -a", "cannot be used with -a or -C"},
      {"-e arm_spe//u -F 99", "has no frequency"},
      {"-e arm_spe/freq=99/u", "has no frequency"},
      {"-e arm_spe/ts_enable=0/u", "add --per-thread"},
      {"-e intel_pt//u,faults --aux-sample", "needs a group that the trace leads"},
      {"-e '{faults,intel_pt//u}' --aux-sample", "needs a group that the trace leads"},
      {"-e '{intel_bts//u,faults}' --aux-sample", "cannot be put in samples"},
      {"-e '{intel_pt//u,faults}' --aux-sample -S", "cannot be combined with -S"},
      {"-e '{intel_pt//u,faults}' --aux-sample=2K", "only every 2048 bytes"},
      {"-e '{intel_pt//u,faults}' --aux-sample=61K", "at most 60K"},
      {"-e '{intel_pt//u,faults}' --aux-sample=8K -m,1", "smaller than --aux-sample"},
      {"-e '{intel_pt//u,faults}' --aux-sample --call-graph dwarf,60000", "has no room"},
      {"-e '{intel_pt//u,faults}:S' --aux-sample", "no member would take samples"},
      {"-e dummy --aux-sample", "need an event that makes a hardware trace"},
      {"-e dummy -S", "need an event that makes a hardware trace"},
      {"-e dummy -m,8", "need an event that makes a hardware trace"}};
  for (const auto& [options, message] : refusals)
    expect_failure(simulated + "record " + options + " true", message);
}

}  // namespace
}  // namespace perfhost::test
