// CPUs with two kinds of core. The workload causes 400 events in tree::touch on the first, and 20
// on the second.
#include <nlohmann/json.hpp>

#include "simulated_hardware.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::DoubleNear;
using ::testing::EndsWith;
using ::testing::IsSupersetOf;
using ::testing::Pair;

class TwoKinds : public SimulatedHardware {
 protected:
  void SetUp() override {
    SimulatedHardware::SetUp();
    if (IsSkipped()) return;
    if (run("taskset -c 0 true && taskset -c 1 true").status != 0)
      GTEST_SKIP() << "needs CPUs 0 and 1";
    machine.write("sys/devices/system/cpu/online", "0-1");
    write("work.sh", "taskset -c 0 tree-fp; taskset -c 1 tree-fp signal");
  }

  void add_kinds(const std::string& first, const std::string& second,
                 SimulatedMachine::Files files) const {
    files["cpus"] = "0";
    machine.add_pmu(first, first_kind, files);
    files["cpus"] = "1";
    machine.add_pmu(second, second_kind, files);
  }

  void simulate_intel() {
    add_kinds("cpu_core", "cpu_atom", SimulatedMachine::skylake_formats());
    simulate("hybrid", "GenuineIntel-6-97-2");
  }

  void simulate_arm(const std::string& kernel) {
    add_kinds("armv8_cortex_a53", "armv8_cortex_a72",
              {{"format/event", "config:0-15"},
               {"events/cpu_cycles", "event=0x11"},
               {"events/inst_retired", "event=0x08"},
               {"events/l1d_cache_refill", "event=0x03"}});
    simulate(kernel, "0x00000000410fd030");
  }

  std::map<std::string, double> counted(const std::string& events) const {
    std::map<std::string, double> counts;
    const auto work =
        " sh -c 'taskset -c 0 known-counts faults 30000; taskset -c 1 known-counts faults 10000'";
    for (const auto& line : lines_of(perfhost + "stat -j --log-fd 1 -e " + events + work)) {
      const auto row = nlohmann::json::parse(line);
      counts[row.at("event")] = std::stod(row.at("counter-value").get<std::string>());
    }
    return counts;
  }

  // Starting the programs takes some hundreds more.
  static auto about(double faults) { return DoubleNear(faults + 500, 500); }
};

TEST_F(TwoKinds, AreOneEventInAProfileAndItsExports) {
  simulate_intel();
  EXPECT_THAT(output_of(perfhost + "profile -c 1 --call-graph auto,1024 sh work.sh 2>&1"),
              AllOf(HasSubstr("tree::touch"), Not(HasSubstr("cpu_atom"))));
  EXPECT_THAT(lines_of("perfhost evlist"),
              IsSupersetOf({HasSubstr("cpu_core/cycles/"), HasSubstr("cpu_atom/cycles/")}));
  EXPECT_THAT(lines_of("perfhost export --format folded"),
              IsSupersetOf({EndsWith("tree::left;tree::touch 300"),
                            EndsWith("tree::on_signal;tree::touch 20")}));
  for (const std::string format : {"svg", "speedscope", "callgrind"}) {
    EXPECT_THAT(
        output_of("perfhost export --format " + format),
        AllOf(HasSubstr("tree::left"), HasSubstr("tree::on_signal"), Not(HasSubstr("cpu_atom/"))))
        << format;
  }
  EXPECT_THAT(
      samples_by("core_type,sym", "--hybrid-merge"),
      IsSupersetOf({Pair("cpu_core|[.] tree::touch", 400), Pair("cpu_atom|[.] tree::touch", 20)}));
  EXPECT_EQ(output_of("perfhost report --stdio --hybrid-merge | grep -c '^# Samples'"), "1\n");
  EXPECT_EQ(output_of("perfhost report --stdio | grep -c '^# Samples'"), "2\n");
}

TEST_F(TwoKinds, AreOneEventThoughOneIsInAGroup) {
  simulate_intel();
  add_kinds("cpu_core", "cpu_atom", {{"events/mem-loads", "event=0xcd"}});
  machine.add_pmu("cpu_core", first_kind, {{"events/mem-loads-aux", "event=0x03"}});
  output_of(perfhost + "mem -t load record -c 1 sh work.sh");
  EXPECT_THAT(
      lines_of("perfhost report --hybrid-merge --no-group --format csv -F sample,sym -s sym"),
      Contains(AllOf(HasSubstr("ldlat"), EndsWith(",420,tree::touch"))));
}

TEST_F(TwoKinds, AreOneEventInTop) {
  simulate_intel();
  EXPECT_THAT(lines_of(perfhost + "top --stdio -c 1 -n -s sym -d 100 sh work.sh"),
              Contains(AllOf(HasSubstr(" 420 "), EndsWith("tree::touch"))));
}

TEST_F(TwoKinds, OfArmAreEachCountedAndNotScaledForTheOther) {
  for (const std::string kernel : {"big.LITTLE", "big.LITTLE 6.1"}) {
    simulate_arm(kernel);
    for (const std::string event : {"cycles", "inst_retired", "L1-dcache-load-misses"}) {
      EXPECT_THAT(counted(event + ":u"),
                  ElementsAre(Pair("armv8_cortex_a53/" + event + "/u", about(30000)),
                              Pair("armv8_cortex_a72/" + event + "/u", about(10000))))
          << kernel;
    }
    EXPECT_THAT(counted("armv8_cortex_a72/cycles/u"),
                ElementsAre(Pair("armv8_cortex_a72/cycles/u", about(10000))));
  }
  EXPECT_THAT(opened("type|config"), ElementsAre("type=100 config=0x11"));
}

TEST_F(TwoKinds, OfArmAreBothSampled) {
  simulate_arm("big.LITTLE");
  output_of(perfhost + "record -c 1 sh work.sh");
  EXPECT_THAT(samples_by("core_type,sym", "--hybrid-merge"),
              IsSupersetOf({Pair("armv8_cortex_a53|[.] tree::touch", 400),
                            Pair("armv8_cortex_a72|[.] tree::touch", 20)}));
}

TEST_F(TwoKinds, KeepApartCoresOfOneNumberInTwoClusters) {
  if (run("perfhost stat -a -e cpu-clock true").status != 0)
    GTEST_SKIP() << "may not count on all CPUs";
  for (const int cpu : {0, 1}) {
    machine.add_cpu(cpu, 0, 0, 0);
    machine.write("sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/cluster_id",
                  std::to_string(cpu));
  }
  simulate("arm");
  EXPECT_THAT(
      lines_of(perfhost + "stat -a --per-core -x, --log-fd 1 -e cpu-clock true | cut -d, -f2"),
      ElementsAre("1", "1"));
}

}  // namespace
}  // namespace perfhost::test
