// The options of stat and list that need another machine's topology or PMUs.
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "commands/hardware/simulated_hardware.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::EndsWith;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::StartsWith;

class TwoCpus : public SimulatedHardware {
 protected:
  void SetUp() override {
    SimulatedHardware::SetUp();
    if (IsSkipped()) return;
    if (run("taskset -c 0 true && taskset -c 1 perfhost stat -a -e cs true").status != 0)
      GTEST_SKIP() << "needs CPUs 0 and 1";
    if (with_tracefs().empty()) GTEST_SKIP() << "needs tracefs";
    machine.write("sys/devices/system/cpu/online", "0-1");
    machine.add_cpu(0, 7, 1, 900);
    machine.add_cpu(1, 7, 1, 900);
    simulate("plain");
  }

  void add_cache(int cpu, int index, int level, const std::string& kind,
                 const std::string& cpus) const {
    const auto path =
        "sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/cache/index" + std::to_string(index);
    machine.write(path + "/level", std::to_string(level));
    machine.write(path + "/type", kind);
    machine.write(path + "/shared_cpu_list", cpus);
  }

  void add_two_kinds() {
    machine.add_pmu("cpu_core", first_kind, {{"cpus", "0"}});
    machine.add_pmu("cpu_atom", second_kind, {{"cpus", "1"}});
    simulate("hybrid");
  }

  // One call on CPU 0, and twenty on CPU 1, with a descriptor that no other process closes.
  std::string workload(const std::string& terms = "") const {
    write("closer.c",
          "int atoi(const char*), close(int);\nint main(int count, char** words) {\n"
          "for (int left = atoi(words[2]); left--;) close(atoi(words[1])); }");
    output_of(
        "test -e closer && exit; cc closer.c -o closer\n"
        "event=tracing/events/syscalls/sys_enter_close; mkdir -p $event\n" +
        with_tracefs() + "cp /sys/kernel/$event/{id,format} $event");
    const auto descriptor = std::to_string(1'500'000'000 + getpid());
    return " -a -e syscalls:sys_enter_close" + terms + " --filter fd==" + descriptor +
           " sh -c 'taskset -c 0 ./closer $0 1; taskset -c 1 ./closer $0 20' " + descriptor;
  }

  Lines places(const std::string& options, const std::string& terms = "") const {
    return lines_of(perfhost + stat + options + workload(terms) + " | sed 's/,,syscalls.*//'");
  }

  const std::string stat = "stat -x, --log-fd 1 ";
};

TEST_F(TwoCpus, AreAddedUpByCache) {
  expect_failure(perfhost + "stat -a --per-cache touch ran", "which CPUs share a cache");
  EXPECT_FALSE(std::filesystem::exists(folder / "ran"));
  for (const int cpu : {0, 1}) {
    add_cache(cpu, 0, 2, "Unified", std::to_string(cpu));
    add_cache(cpu, 1, 2, "Instruction", "0-1");
    add_cache(cpu, 2, 3, "Unified", "0-1");
  }
  EXPECT_THAT(places("--per-cache"), ElementsAre("S7-D1-L3-ID0,2,21"));
  EXPECT_THAT(places("--per-cache=L2"), ElementsAre("S7-D1-L2-ID0,1,1", "S7-D1-L2-ID1,1,20"));
  expect_failure(perfhost + "stat -a --per-cache=L4 true", "an L4 cache");
  expect_failure(perfhost + "stat -a --per-cache=3 true", "such as L2");
  output_of(perfhost + "stat record --per-cache" + workload());
  EXPECT_THAT(lines_of("perfhost stat report -j --log-fd 1 --per-cache=l3"),
              ElementsAre(StartsWith(
                  R"({"cache" : "S7-D1-L3-ID0", "aggregate-number" : 2, "counter-value" : "21.)")));
}

TEST_F(TwoCpus, AreAddedUpByCluster) {
  machine.write("sys/devices/system/cpu/cpu0/topology/cluster_id", "8");
  machine.write("sys/devices/system/cpu/cpu1/topology/cluster_id", "8");
  EXPECT_THAT(places("--per-cluster"), ElementsAre("S7-D1-CLS8,2,21"));
  machine.write("sys/devices/system/cpu/cpu1/topology/cluster_id", "4");
  EXPECT_THAT(places("--per-cluster"), ElementsAre("S7-D1-CLS4,1,20", "S7-D1-CLS8,1,1"));
}

TEST_F(TwoCpus, AreOneCoreForAPercoreEvent) {
  EXPECT_THAT(places("-A", "/percore/"), ElementsAre("S7-D1-C900,21"));
  EXPECT_THAT(places("-A --percore-show-thread", "/percore/"), ElementsAre("CPU0,21", "CPU1,21"));
  EXPECT_THAT(places("-A --percore-show-thread"), ElementsAre("CPU0,1", "CPU1,20"));
  EXPECT_THAT(places("", "/percore/"), ElementsAre("21"));
}

TEST_F(TwoCpus, CountOnOneTypeOfCore) {
  add_two_kinds();
  const auto names = [&](const std::string& options) {
    return lines_of(perfhost + stat + options + " true | cut -d, -f3");
  };
  EXPECT_THAT(names("--cputype atom -e cycles,cs"), ElementsAre("cpu_atom/cycles/", "cs"));
  EXPECT_THAT(names("--cputype cpu_core"), Each(Not(HasSubstr("cpu_atom"))));
  EXPECT_THAT(names("--cputype core -e cpu_atom/cycles/"), ElementsAre("cpu_atom/cycles/"));
  expect_failure(perfhost + "stat --cputype big true", "but only: cpu_core, cpu_atom");
}

TEST_F(TwoCpus, MergeTheTypesOfCore) {
  add_two_kinds();
  const auto live = lines_of(
      perfhost +
      "stat record -x, --log-fd 1 --hybrid-merge -e cycles:u,instructions:u "
      "sh -c 'taskset -c 0 known-counts faults 900; taskset -c 1 known-counts faults 300'");
  const auto apart = lines_of("perfhost stat report -x, --log-fd 1");
  ASSERT_EQ(apart.size(), 4);
  // Both events stand for page faults.
  const auto sum = std::to_string(std::stol(apart[0]) + std::stol(apart[1]));
  EXPECT_THAT(live,
              ElementsAre(StartsWith(sum + ",,cycles:u,"),
                          AllOf(HasSubstr(",instructions:u,"), EndsWith(",1.00,insn per cycle"))));
  EXPECT_EQ(lines_of("perfhost stat report -x, --log-fd 1 --hybrid-merge"), live);
}

using CountsInAPipe = LiveSandbox;

TEST_F(CountsInAPipe, HavePerfsHeadingUnderItsName) {
  const std::string counts = "perfhost stat record -e faults:u -o - true 2>/dev/null | ";
  const std::string report = " stat report -i - 2>&1";
  EXPECT_THAT(output_of(counts + "$BUILD/lib/perfhost/bin/perf" + report),
              HasSubstr("stats for 'pipe':"));
  EXPECT_THAT(output_of(counts + "perfhost" + report), HasSubstr(" true':"));
}

class MetricSets : public SimulatedHardware {
 protected:
  MetricSets() { machine.add_pmu("cpu", first_kind, SimulatedMachine::skylake_formats()); }

  Lines metrics(const std::string& options) const {
    return lines_of(perfhost + "stat -x, --log-fd 1 " + options +
                    " true | cut -d, -f6,7 | grep -v '^,$'");
  }
};

TEST_F(MetricSets, OfTopDownHaveLevels) {
  simulate("plain", "GenuineIntel-6-55-4");
  const auto names = [&](const std::string& options) {
    auto all = metrics(options);
    for (auto& line : all) line.erase(0, line.find(','));
    return all;
  };
  EXPECT_EQ(names("--topdown --metric-no-threshold"), names("-M TopdownL1"));
  EXPECT_EQ(names("--td-level 2 --topdown"), names("-M TopdownL2"));
  EXPECT_EQ(names("--td-level 0"), names("-M TopdownL2"));
  EXPECT_NE(names("--td-level 1"), names("--td-level 2"));
  expect_failure(perfhost + "stat --td-level 9 true", "no level past 2");
}

// Every event counts the same page faults here.
TEST_F(MetricSets, OfTransactionsNeedTsx) {
  simulate("plain");
  expect_failure(perfhost + "stat -T true", "needs Intel's TSX");
  machine.add_pmu("cpu", first_kind,
                  {{"events/cycles-t", "event=1"},
                   {"events/cycles-ct", "event=2"},
                   {"events/tx-start", "event=3"}});
  EXPECT_THAT(metrics("--transaction"),
              IsSupersetOf({"100.00,% tsx_transactional_cycles", "0.00,% tsx_aborted_cycles",
                            "1.00,tsx_cycles_per_transaction"}));
}

TEST_F(MetricSets, OfSmisLeaveTheMachinesSettingAlone) {
  simulate("plain");
  expect_failure(perfhost + "stat --smi-cost true", "needs the events msr/smi/");
  machine.add_pmu(
      "msr", uncore + 1,
      {{"format/event", "config:0-63"}, {"events/smi", "event=4"}, {"events/aperf", "event=1"}});
  machine.add_pmu("cpu", first_kind, {{"freeze_on_smi", "0"}});
  EXPECT_THAT(run(perfhost + "stat --smi-cost true").err,
              AllOf(HasSubstr("smi_num"), HasSubstr("echo 1 > "), Not(HasSubstr("smi_cycles"))));
  EXPECT_EQ(read("sys/bus/event_source/devices/cpu/freeze_on_smi"), "0\n");
  machine.add_pmu("cpu", first_kind, {{"freeze_on_smi", "1"}});
  EXPECT_THAT(metrics("--smi-cost"), Contains("0.00,% smi_cycles"));
}

class ListOptions : public Sandbox {
 protected:
  ListOptions() {
    machine.add_pmu("cpu", 4, SimulatedMachine::skylake_formats());
    machine.add_pmu("uncore_box_0", 20,
                    {{"format/event", "config:0-7"},
                     {"events/ticks", "event=1"},
                     {"events/ticks.scale", "0.5"},
                     {"events/ticks.unit", "\"J\""}});
    machine.write("tracing/events/disk/read/id", "26");
  }

  SimulatedMachine machine{folder};
  const std::string list =
      SimulatedMachine::environment + std::string("PERF_CPUID=GenuineIntel-6-55-4 perfhost list ");
};

TEST_F(ListOptions, JsonHasPerfsKeys) {
  using nlohmann::json;
  const auto listed = [&](const std::string& words) {
    return json::parse(output_of(list + "-j " + words));
  };
  EXPECT_EQ(listed("uncore_box_0/ticks/"),
            json::parse(R"([{"Unit": "uncore_box_0", "EventName": "uncore_box_0/ticks/",
      "ScaleUnit": "0.5\"J\"", "EventType": "Kernel PMU event", "Encoding": "uncore_box_0/event=1/"}])"));
  EXPECT_EQ(listed("disk:read").at(0).at("Encoding"), "tracepoint/config=0x1a/");
  EXPECT_EQ(listed("context-switches").at(0).at("EventAlias"), "cs");
  const auto metric = listed("TopdownL1").at(0);
  EXPECT_TRUE(metric.contains("MetricGroup") && metric.contains("MetricName") &&
              metric.contains("MetricExpr"));
  EXPECT_EQ(listed("nothing-is-called-so"), json::array());
  expect_failure(list + "-j --raw-dump", "cannot be combined");
}

TEST_F(ListOptions, ChooseAUnitAndAFile) {
  EXPECT_THAT(lines_of(list + "--raw-dump --unit box"), ElementsAre("uncore_box_0/ticks/"));
  EXPECT_THAT(
      output_of(list + "--raw-dump --unit cpu"),
      AllOf(HasSubstr("inst_retired.any"), Not(HasSubstr("unc_")), Not(HasSubstr("page-faults"))));
  EXPECT_THAT(run(list + "--unit absent").err, HasSubstr("PMU 'absent'"));
  for (const std::string form : {"", "-j", "--raw-dump", "--format csv"}) {
    EXPECT_THAT(output_of(list + form + " sw -o events"), IsEmpty());
    EXPECT_EQ(read("events"), output_of(list + form + " sw"));
  }
  EXPECT_THAT(
      run(list + "--debug sw").err,
      AllOf(HasSubstr("GenuineIntel-6-55-4"), HasSubstr("PMU uncore_box_0: type 20, 1 events")));
}

}  // namespace
}  // namespace perfhost::test
