#include "access_recording.hpp"
#include "support/sandbox.hpp"
#include "support/simulated_machine.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

class C2cRecord : public LiveSandbox {
 protected:
  // It has the kernel's type for software events, so its loads are page faults and really open.
  C2cRecord() {
    machine.add_pmu("cpu", 1,
                    {{"format/event", "config:0-7"},
                     {"format/ldlat", "config1:0-15"},
                     {"events/mem-loads", "event=2"},
                     {"events/mem-stores", "event=5"}});
  }

  Lines recorded(const std::string& words) const {
    return lines_of(record + words + " && perfhost evlist -v");
  }

  SimulatedMachine machine{folder};
  std::string record = std::string(SimulatedMachine::environment) + "perfhost c2c record -q ";
};

TEST_F(C2cRecord, TakesAddressesSourcesAndCpus) {
  EXPECT_THAT(recorded("-u -l 64 true"),
              ElementsAre(AllOf(HasSubstr("cpu/mem-loads,ldlat=64/P"), HasSubstr("|ADDR"),
                                HasSubstr("|CPU"), HasSubstr("DATA_SRC"), HasSubstr("WEIGHT"),
                                HasSubstr("exclude_kernel: 1")),
                          HasSubstr("cpu/mem-stores/P")));
  EXPECT_THAT(recorded("-u -e ldlat-stores -- -c 7 -g sh -c 'test $0 = -p' -p"),
              ElementsAre(AllOf(HasSubstr("sample_freq }: 7,"), HasSubstr("CALLCHAIN"))));
  for (const std::string option : {"-p ", "-t ", "-- -p ", "-- -c 7 -t"})
    expect_failure(record + "-u " + option + "4194999 true", "4194999");
  expect_failure(record + "-u -k true", "cannot be combined");
}

TEST_F(C2cRecord, NotesWhereEachNodesMemoryIs) {
  if (run("test $(id -u) = 0").status != 0) GTEST_SKIP() << "physical addresses need root";
  machine.write("sys/devices/system/memory/block_size_bytes", "8000000");
  for (const auto* name :
       {"node0/memory0", "node0/memory1", "node1/memory70", "node1/memory_failure"})
    machine.write(std::string("sys/devices/system/node/") + name + "/state", "");
  EXPECT_THAT(recorded("true").at(0), HasSubstr("PHYS_ADDR"));
  EXPECT_THAT(lines_of("perfhost report --header-only -I | tr -d '#'"),
              ::testing::IsSupersetOf({"0 [256M]: 0-1", "1 [128M]: 70"}));
}

TEST_F(C2cRecord, AnOrdinaryUserGoesWithoutPhysicalAddresses) {
  const auto nobody = as_ordinary_user();
  if (nobody.empty()) GTEST_SKIP() << "needs an ordinary user who may record";
  if (run("test $(cat /proc/sys/kernel/perf_event_paranoid) = 2").status != 0)
    GTEST_SKIP() << "kernel.perf_event_paranoid is not 2";
  output_of("chmod -R a+rwX . && " + nobody + "env " + record + "-u true");
  EXPECT_THAT(output_of("perfhost evlist -f -v"),
              AllOf(HasSubstr("DATA_SRC"), Not(HasSubstr("PHYS_ADDR"))));
}

// Page faults have real addresses, mappings and code. Only their sources are changed, to HITM.
TEST_F(C2cRecord, NamesAProgramsVariablesAndLines) {
  auto bytes = output_of("perfhost record -q -d -e page-faults:u -c 1 -o - variables");
  constexpr std::uint64_t unknown = PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) |
                                    PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) |
                                    PERF_MEM_S(TLB, NA);
  for (const std::uint64_t level : {std::uint64_t{0}, std::uint64_t{PERF_MEM_S(LVLNUM, NA)}}) {
    const auto old = CustomRecording::words({unknown | level});
    for (auto at = bytes.find(old); at != std::string::npos; at = bytes.find(old, at))
      bytes.replace(at, 8, CustomRecording::words({source::local_hitm}));
  }
  write("perf.data", bytes);
  EXPECT_THAT(
      output_of("perfhost c2c report"),
      AllOf(ContainsRegex("zeroed\\+0x30000 +100.00% [^\n]* touch +variables.c:11 +variables"),
            HasSubstr("initialized+0x50000"), HasSubstr("[anon]")));
  EXPECT_THAT(output_of("perfhost c2c report --no-source"), Not(HasSubstr("variables.c")));
}

}  // namespace
}  // namespace perfhost::test
