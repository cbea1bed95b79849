// How a vendor declares its CPU's memory events.
#include "support/sandbox.hpp"
#include "support/simulated_machine.hpp"

namespace perfhost::test {
namespace {

class MemoryPlugins : public Sandbox {
 protected:
  MemoryPlugins() {
    machine.add_pmu("cpu", 1,
                    {{"format/event", "config:0-7"},
                     {"format/slow", "config1:0-15"},
                     {"events/mem-loads", "event=2"}});
  }

  std::string mem(const std::string& plugin, const std::string& cpu = "AcmeSilicon-1-1-0") const {
    return std::string(SimulatedMachine::environment) + "PERF_CPUID=" + cpu +
           " perfhost --plugin " + plugin + " mem record ";
  }

  SimulatedMachine machine{folder};
};

TEST_F(MemoryPlugins, ATableMarksItsEvents) {
  output_of("mkdir -p acme/one && echo 'AcmeSilicon-1-1,v1,one,core' >acme/mapfile.csv");
  const auto table = [&](const std::string& access) {
    write("acme/one/memory.json",
          R"([{"EventName": "LD.SAMPLED", "EventCode": "2", "PEBS": "1", "MemoryAccess": "load"},
              {"EventName": "ST.SAMPLED", "EventCode": "5", "MemoryAccess": ")" +
              access + R"("}])");
  };
  table("store");
  EXPECT_THAT(lines_of(mem("./acme") + "-e list"),
              ElementsAre("ldlat-loads : available, as ld.sampled:P",
                          "ldlat-stores : available, as st.sampled"));
  output_of(mem("./acme") + "--dry-run true");
  table("write");
  expect_failure(mem("./acme") + "-e list", "MemoryAccess is 'write'");
}

TEST_F(MemoryPlugins, CodeComesBeforeTheBundledPlugins) {
  const std::string example = "$BUILD/sdk/examples/accesses.so";
  EXPECT_THAT(lines_of(mem(example) + "--ldlat 99 -e list"),
              ElementsAre("slow-loads : available, as cpu/event=0x2a,slow=99/"));
  output_of(mem(example) + "-e ldlat-loads --dry-run true");
  EXPECT_THAT(lines_of(mem(example, "Other-1-1-0") + "-e list"),
              ElementsAre(HasSubstr("cpu/mem-loads/")));
  output_of("perfhost plugins check " + example);
}

TEST_F(MemoryPlugins, ArmHasOneTraceForBothKinds) {
  output_of("rm -r sys/bus/event_source/devices/cpu");
  for (const auto* name : {"arm_spe_0", "arm_spe_1"}) machine.add_pmu(name, 12, {});
  const auto listed = lines_of(std::string(SimulatedMachine::environment) +
                               "perfhost mem record --ldlat 9 -e list");
  EXPECT_THAT(
      listed,
      ElementsAre("spe-load : available, as arm_spe_0/ts_enable=1,load_filter=1,min_latency=9/",
                  "spe-store : available, as arm_spe_0/ts_enable=1,store_filter=1/",
                  "spe-ldst : available, as "
                  "arm_spe_0/ts_enable=1,load_filter=1,store_filter=1,min_latency=9/"));
}

}  // namespace
}  // namespace perfhost::test
