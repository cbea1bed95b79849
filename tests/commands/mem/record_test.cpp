#include "support/sandbox.hpp"
#include "support/simulated_machine.hpp"

namespace perfhost::test {
namespace {

class MemRecord : public LiveSandbox {
 protected:
  // It has the kernel's type for software events, so its loads are page faults and really open.
  void simulate(const std::string& name, SimulatedMachine::Files files,
                bool has_threshold = true) const {
    files["format/event"] = "config:0-7";
    if (has_threshold) files["format/ldlat"] = "config1:0-15";
    machine.add_pmu(name, 1, files);
  }

  Lines recorded(const std::string& words) const {
    return lines_of(mem + words + " -q true && perfhost evlist -v");
  }

  SimulatedMachine machine{folder};
  std::string mem = std::string(SimulatedMachine::environment) + "perfhost mem ";
  SimulatedMachine::Files both = {{"events/mem-loads", "event=2"},
                                  {"events/mem-stores", "event=5"}};
};

TEST_F(MemRecord, PageFaultsNameTheVariables) {
  for (const std::string program : {"variables", "variables-fixed-address"}) {
    SCOPED_TRACE(program);
    output_of("perfhost record -q -d -e page-faults:u -c 1 " + program);
    Counts expected;
    for (int page = 1; page <= 7; ++page) {
      const auto rest = "+0x" + std::to_string(page) + "0000|" + program;
      expected["[.] zeroed" + rest] = 1;
      if (page <= 5) expected["[.] initialized" + rest] = 1;
    }
    auto rows = samples_by("symbol_daddr,dso_daddr", "--mem-mode -S touch");
    EXPECT_EQ(std::erase_if(rows, [](const auto& row) { return row.first.ends_with("|anon"); }), 9);
    EXPECT_EQ(rows, expected);
  }
}

TEST_F(MemRecord, TakesLoadsAndStores) {
  simulate("cpu", both);
  EXPECT_THAT(recorded("record -U"),
              ElementsAre(AllOf(HasSubstr("cpu/mem-loads,ldlat=30/P"), HasSubstr("ADDR"),
                                HasSubstr("DATA_SRC"), HasSubstr("WEIGHT_STRUCT"),
                                HasSubstr("exclude_kernel: 1"), HasSubstr("mmap_data: 1")),
                          HasSubstr("cpu/mem-stores/P")));
  EXPECT_THAT(recorded("-t load record --all-user --ldlat 64 -c 7 --data-page-size"),
              ElementsAre(AllOf(HasSubstr("config1 }: 0x40"), HasSubstr("sample_freq }: 7,"),
                                HasSubstr("DATA_PAGE_SIZE"))));
  EXPECT_THAT(recorded("record -U -t store"),
              ElementsAre(AllOf(HasSubstr("mem-stores"), Not(HasSubstr("WEIGHT")))));
  EXPECT_THAT(recorded("record -U -e ldlat-stores -e page-faults"),
              ElementsAre(HasSubstr("mem-stores"), HasSubstr("page-faults")));
  // The simulated machine may lack the CPU that the program runs on.
  output_of(mem + "record -q -U -t load -c 1 --per-thread variables");
  EXPECT_THAT(output_of("perfhost mem report"), HasSubstr("zeroed+0x30000"));
  expect_failure(mem + "record -U -K true", "cannot be combined");
  expect_failure(mem + "record -t store --ldlat 3 true", "for loads alone");
}

TEST_F(MemRecord, MayTakeTheKernelAlone) {
  if (run("perfhost record -q -e page-faults:k true").status != 0)
    GTEST_SKIP() << "this user may not sample the kernel";
  simulate("cpu", both);
  EXPECT_THAT(recorded("record -K -p -t load"),
              ElementsAre(AllOf(HasSubstr("exclude_user: 1"), HasSubstr("PHYS_ADDR"))));
}

TEST_F(MemRecord, KnowsEachKindOfCore) {
  simulate("cpu_atom", {{"events/mem-loads", "event=2"}, {"cpus", "0"}});
  simulate("cpu_core",
           {{"events/mem-loads", "event=2"}, {"events/mem-loads-aux", "event=9"}, {"cpus", "0"}});
  EXPECT_THAT(lines_of(mem + "record -e list"),
              ElementsAre("ldlat-loads : available, as "
                          "cpu_atom/mem-loads,ldlat=30/P,{cpu_core/mem-loads-aux/,cpu_core/"
                          "mem-loads,ldlat=30/}:P"));
  output_of(mem + "record --dry-run true");
  expect_failure(mem + "record -t store true", "no event ldlat-stores");
}

TEST_F(MemRecord, KnowsAmdAndPower) {
  machine.add_pmu("ibs_op", 11, {{"format/cnt_ctl", "config:19"}});
  EXPECT_THAT(lines_of(mem + "record -e list"), ElementsAre("mem-ldst : available, as ibs_op//"));
  output_of(mem + "record -a --dry-run true");
  expect_failure(mem + "record --ldlat 9 true", "no threshold");
  simulate("cpu", both, false);
  EXPECT_THAT(output_of(mem + "record -e list"), HasSubstr("as cpu/mem-loads/\n"));
}

TEST_F(MemRecord, SaysWhyThereAreNoEvents) {
  expect_failure(mem + "record true", "no PMU");
  expect_failure(mem + "record true", "record -d -e page-faults");
  simulate("cpu", {});
  expect_failure(mem + "record true", "has no mem-loads");
  EXPECT_FALSE(std::filesystem::exists(folder / "perf.data"));
}

}  // namespace
}  // namespace perfhost::test
