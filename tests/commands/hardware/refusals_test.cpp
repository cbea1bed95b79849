// PMUs that refuse what others take.
#include <unistd.h>

#include "simulated_hardware.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::StartsWith;

class Pmus : public SimulatedHardware {
 protected:
  Pmus() { machine.add_pmu("cpu", first_kind, SimulatedMachine::skylake_formats()); }

  void simulate_amd() {
    machine.add_pmu("ibs_op", ibs, {{"format/cnt_ctl", "config:19"}});
    simulate("amd", "AuthenticAMD-25-1-1");
  }
};

TEST_F(Pmus, AreNotAskedForPrecisionWhereStacksAreCopied) {
  simulate("intel");
  for (const std::string command : {"profile", "record --call-graph dwarf",
                                    "record --call-graph auto", "top --stdio --call-graph auto"}) {
    EXPECT_THAT(run(perfhost + command + " true").err, Not(HasSubstr("precise"))) << command;
    EXPECT_THAT(opened("precise"), ElementsAre("precise=0")) << command;
  }
  for (const std::string command : {"record", "record -g"}) {
    output_of(perfhost + command + " true");
    EXPECT_THAT(opened("precise"), ElementsAre("precise=2")) << command;
  }
  EXPECT_THAT(run(perfhost + "record -e cycles:pp --call-graph auto true").err,
              HasSubstr("callers can be wrong"));
  EXPECT_THAT(opened("precise"), ElementsAre("precise=2"));
  expect_failure(perfhost + "record -e cycles:ppp true", "cannot be this precise");
}

TEST_F(Pmus, GiveTheOlderWeightBeforeLinux512) {
  machine.add_pmu("cpu", first_kind,
                  {{"events/mem-loads", "event=0xcd"}, {"events/mem-stores", "event=0xd0"}});
  simulate("linux 5.10");
  for (const std::string command : {"mem record", "record -W -d"}) {
    output_of(perfhost + command + " -c 1 tree-fp");
    EXPECT_THAT(output_of("perfhost evlist -v"),
                AllOf(HasSubstr("WEIGHT"), Not(HasSubstr("WEIGHT_STRUCT"))));
    EXPECT_GE(samples_by("sym")["[.] tree::touch"], 400);
  }
}

TEST_F(Pmus, GiveWayToAClockOnAnyRefusalIfNoEventIsNamed) {
  simulate("riscv");
  EXPECT_THAT(output_of(perfhost + "record true && perfhost evlist"), StartsWith("cpu-clock"));
  expect_failure(perfhost + "record -e instructions true", "cannot open event 'instructions");
}

TEST_F(Pmus, OfAmdSayWhatIbsCannotLeaveOut) {
  simulate_amd();
  expect_failure(perfhost + "mem -U record true", "-U and -K");
  EXPECT_THAT(run(perfhost + "mem -U record true").err, Not(HasSubstr("not sample it")));
  if (geteuid() == 0) {
    output_of(perfhost + "mem record true");
    EXPECT_THAT(opened("type"), ElementsAre("type=101"));
  } else {
    expect_failure(perfhost + "mem record true", "or root");
  }
}

TEST_F(Pmus, OfAmdNameTheRuleOfIbsThatAPreciseEventBreaks) {
  simulate_amd();
  expect_failure(perfhost + "record -e cycles:up true",
                 "use IBS on AMD, and its PMU cannot leave out");
  expect_failure(perfhost + "record -e cycles:pp -c 400009 true", "multiple of 16");
  expect_failure(perfhost + "record -e cycles:ppp true", "cannot be this precise");
  EXPECT_THAT(output_of(perfhost + "test precise"), HasSubstr("Skip"));
}

TEST_F(Pmus, SayThatTheyHaveNoBranchStack) {
  simulate_amd();
  const auto outcome = run(perfhost + "record -b true");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("has no branch stack"), Not(HasSubstr("cpu-clock"))));
}

TEST_F(Pmus, MarkARecordingOfBranchesForPerf) {
  simulate("intel");
  for (const std::string option : {"-b", ""}) {
    output_of(perfhost + "record -c 1000000 " + option + " true");
    constexpr std::size_t features_offset = 72;
    constexpr int branch_stack = 15;
    const auto byte =
        static_cast<unsigned char>(read("perf.data").at(features_offset + branch_stack / 8));
    EXPECT_EQ((byte >> branch_stack % 8 & 1) != 0, !option.empty());
  }
}

TEST_F(Pmus, OfAppleAreFoundByDoctorAsByRecord) {
  simulate("apple");
  EXPECT_THAT(output_of(perfhost + "record true && perfhost evlist"), StartsWith("cycles"));
  EXPECT_THAT(lines_of(perfhost + "doctor || true"), Contains(StartsWith("Hardware counters yes")));
}

TEST_F(Pmus, TakeConfig3) {
  machine.add_pmu("arm_spe_0", second_kind, {{"format/inv_event_filter", "config3:0-63"}});
  simulate("arm");
  for (const std::string term : {"inv_event_filter", "config3"}) {
    output_of(perfhost + "stat -e arm_spe_0/" + term + "=77/u true");
    EXPECT_THAT(opened("config3"), ElementsAre("config3=77"));
  }
}

TEST_F(Pmus, SayWhyThereIsNoTopDown) {
  machine.write("proc/cpuinfo", "flags\t: fpu hypervisor");
  machine.write("proc/sys/kernel/perf_event_paranoid", "2");
  simulate("intel", "GenuineIntel-6-8F-8");
  const auto in_guest = "export PROCFS_PATH=$PWD/proc; " + perfhost;
  expect_failure(in_guest + "stat --topdown true", "the hypervisor hides");
  simulate("intel", "GenuineIntel-6-55-4");
  expect_failure(perfhost + "stat -e topdown-retiring true", "from Ice Lake");
}

TEST_F(Pmus, OfTheUncoreAreReadInEachChosenPackage) {
  machine.write("sys/devices/system/cpu/online", "0-3");
  for (int cpu = 0; cpu < 4; ++cpu) machine.add_cpu(cpu, cpu / 2, 0, cpu % 2);
  machine.add_pmu(
      "uncore_imc_0", uncore,
      {{"cpumask", "0,2"}, {"format/event", "config:0-7"}, {"format/umask", "config:8-15"}});
  simulate("intel", "GenuineIntel-6-55-4");
  const auto readers = [&](const std::string& target) {
    output_of(perfhost + "stat -e unc_m_cas_count.rd " + target + " true");
    return opened("config|cpu");
  };
  const Lines both = {"config=0x304 cpu=0", "config=0x304 cpu=2"};
  EXPECT_EQ(readers("-a"), both);
  EXPECT_EQ(readers("-C 0,3"), both);
  EXPECT_EQ(readers("-C 1"), Lines{both[0]});
  EXPECT_EQ(readers("-C 3"), Lines{both[1]});
}

class Kernels : public LiveSandbox {};

TEST_F(Kernels, OfOtherCpusGetFramePointersWithANote) {
  if (run("setarch linux32 uname -m | grep -x 'i686\\|armv8l'").status != 0)
    GTEST_SKIP() << "needs a 32-bit personality";
  const auto outcome = run("setarch linux32 perfhost profile -e faults:u -c 1 tree-fp");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("frame pointers alone"));
  EXPECT_THAT(output_of("perfhost export --format folded"),
              HasSubstr("main;tree::left;tree::touch 300"));
  expect_failure("setarch linux32 perfhost record --call-graph dwarf true", "use -g");
}

TEST_F(Kernels, PutNoBuildIdsInMappingsIfTheSettingSaysSo) {
  write(".perfconfig", "[record]\nbuild-id = no-mmap\n");
  output_of("perfhost record -q -e faults:u -c 1 tree-fp");
  EXPECT_THAT(output_of("perfhost evlist -v"), Not(HasSubstr("build_id")));
  EXPECT_THAT(output_of("perfhost buildid-list"), HasSubstr("tree-fp"));
  EXPECT_EQ(samples_by("sym")["[.] tree::touch"], 400);
}

}  // namespace
}  // namespace perfhost::test
