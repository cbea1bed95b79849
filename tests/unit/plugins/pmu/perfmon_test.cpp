// Intel's own layout of its tables, and what the bundled ones have beyond the cores.
#include "pmu_plugin.hpp"
#include "support/simulated_machine.hpp"

namespace perfhost::test {
namespace {

class Perfmon : public PmuPlugins {
 protected:
  Perfmon() {
    write("perfmon/mapfile.csv",
          "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n"
          "GenuineIntel-6-8F,V1,/SPR/events/core.json,core,,,\n"
          "GenuineIntel-6-8F,V1,/SPR/events/uncore.json,uncore,,,\n"
          "GenuineIntel-6-8F,V1,/SPR/events/matrix.json,offcore,,,\n"
          "GenuineIntel-6-8F,V1,/SPR/metrics/metrics.json,metrics,,,\n"
          "GenuineIntel-6-97,V1,/SPR/events/core.json,hybridcore,0x20,0x1,Atom\n");
    write("perfmon/SPR/events/core.json", R"({"Header": {}, "Events": [
      {"EventName": "UOPS.ANY", "EventCode": "0xae", "UMask": "0x01", "CounterMask": "0", "MSRIndex": "0x00",
       "BriefDescription": "Issued", "Errata": "null"}]})");
    write("perfmon/SPR/events/uncore.json", R"({"Events": [
      {"Unit": "iMC", "EventName": "UNC_M.RD", "EventCode": "0x05", "UMask": "0xcf", "UMaskExt": "0x2", "Filter": "na"}]})");
    write("perfmon/SPR/metrics/metrics.json", R"j({"Metrics": [
      {"MetricName": "Info_GHz", "Level": 1, "Category": "TMA", "Formula": "c / durationtimeinseconds",
       "Constants": [{"Name": "SYSTEM_TSC_FREQ", "Alias": "c"}]},
      {"MetricName": "Stalls", "Level": 2, "Category": "TMA", "UnitOfMeasure": "percent", "MetricGroup": "",
       "Events": [{"Name": "UOPS.ANY:c1:i1", "Alias": "a"}, {"Name": "UOPS.ANY", "Alias": "b"}],
       "Constants": [{"Name": "SOCKET_COUNT", "Alias": "c"}], "Formula": "100 * (a / b) / c"}]})j");
  }

  Description read_tables(const std::string& cpu) const {
    return describe(bundled("folder"), cpu, "perfmon");
  }
};

TEST_F(Perfmon, GivesEventsAndMetrics) {
  const auto cpu = read_tables("GenuineIntel-6-8F-8");
  ASSERT_EQ(cpu.error, "");
  EXPECT_EQ(cpu.terms("uops.any"), "event=0xae,umask=0x1");
  EXPECT_EQ(cpu.terms("uncore_imc/unc_m.rd"), "event=0x5,umask=0x2cf");
  EXPECT_THAT(cpu.metrics_in("TopdownL2"), ElementsAre("tma_stalls"));
  EXPECT_EQ(cpu.metrics.at("tma_info_ghz").definition,
            "(#system_tsc_freq * duration_time) / duration_time");
  EXPECT_EQ(read_tables("GenuineIntel-6-97-2").terms("cpu_atom/uops.any"), "event=0xae,umask=0x1");
}

TEST_F(Perfmon, IsWhatAnUnknownNameLeadsTo) {
  const SimulatedMachine machine(folder);
  machine.add_pmu("cpu", 4242, SimulatedMachine::skylake_formats());
  const auto perfhost =
      std::string(SimulatedMachine::environment) + "PERF_CPUID=GenuineIntel-6-8F-8 perfhost ";
  expect_failure(perfhost + "stat -e uops.any true",
                 "--plugin LINUX/tools/perf/pmu-events/arch/x86");
  expect_failure(perfhost + "stat -M tma_stalls true", "Intel's perfmon");
  EXPECT_THAT(run(perfhost + "--plugin perfmon stat -M tma_stalls true").err, HasSubstr("cmask=1"));
}

TEST_F(PmuPlugins, BundleTheUncoreAndTheOtherVendors) {
  for (const auto& [plugin, cpu, event, terms] :
       {std::tuple{"x86", "GenuineIntel-6-8F-8", "uncore_imc/unc_m_cas_count.rd",
                   "event=0x5,umask=0xcf"},
        {"power8", "0x004d0200", "pm_run_cyc", "event=0x600f4"},
        {"power10", "0x00800200", "pm_run_cyc", "event=0x200f4"},
        {"arm64", "0x00000000460f0010", "sve_inst_retired", "event=0x8002"},
        {"arm64", "0x00000000c00fac30", "br_return_spec", "event=0x79"}}) {
    EXPECT_EQ(describe(bundled(plugin), cpu).terms(event), terms) << cpu;
  }
  const auto server = describe(bundled("x86"), "GenuineIntel-6-8F-8");
  EXPECT_EQ(server.metrics_in("TopdownL2").size(), 8);
  EXPECT_EQ(server.metrics_in("MemoryBW").size(), 3);
  EXPECT_FALSE(server.metrics_in("MemoryLat").empty());
}

}  // namespace
}  // namespace perfhost::test
