#include "pmu_plugin.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Key;

class BundledTables : public PmuPlugins {
 protected:
  Description x86(const std::string& cpu_id) const { return describe(bundled("x86"), cpu_id); }
  Description arm(const std::string& midr) const {
    return describe(bundled("arm64"), "0x00000000" + midr);
  }
};

TEST_F(BundledTables, EachPluginIsSelectedForItsOwnCpusOnly) {
  const std::map<std::string, Lines> cpus{
      {"x86", {"GenuineIntel-6-55-4", "GenuineIntel-6-97-2", "AuthenticAMD-25-1-1"}},
      {"power9", {"0x004e1202"}},
      {"arm64", {"0x00000000413fd0c1", "0x00000000511f0011"}},
      {"", {"GenuineIntel-15-4-1", "AuthenticAMD-21-2-0"}}};
  for (const std::string plugin : {"x86", "power9", "arm64"}) {
    const auto selector = selector_of(bundled(plugin));
    for (const auto& [owner, ids] : cpus) {
      for (const auto& id : ids) EXPECT_EQ(cpu_matches(id, selector), owner == plugin) << id;
    }
  }
  EXPECT_EQ(selector_of(bundled("folder")), "");
  EXPECT_EQ(selector_of(bundled("libpfm4")), "");
}

TEST_F(BundledTables, SkylakeServer) {
  const auto cpu = x86("GenuineIntel-6-55-4");
  EXPECT_EQ(cpu.terms("inst_retired.any"), "event=0xc0,period=2000003");
  EXPECT_EQ(cpu.terms("cpu_clk_unhalted.thread"), "event=0x3c,period=2000003");
  EXPECT_EQ(cpu.terms("cpu_clk_unhalted.ref_tsc"), "event=0x0,umask=0x3,period=2000003");
  EXPECT_EQ(cpu.terms("uops_issued.stall_cycles"),
            "event=0xe,umask=0x1,cmask=0x1,inv=0x1,period=2000003");
  EXPECT_EQ(cpu.terms("mem_trans_retired.load_latency_gt_4"),
            "event=0xcd,umask=0x1,ldlat=0x4,period=100003");
  EXPECT_EQ(cpu.terms("offcore_response.demand_data_rd.any_response"),
            "event=0xb7,umask=0x1,offcore_rsp=0x10001,period=100003");
  EXPECT_EQ(cpu.events.at("mem_load_retired.l1_miss").flags, PERFHOST_EVENT_PRECISE);
  EXPECT_EQ(cpu.events.at("mem_load_retired.l1_miss").category, "cache");
}

TEST_F(BundledTables, TheFirstMatchingRowChoosesTheModel) {
  const std::string only_cascade_lake = "ocr.demand_data_rd.any_response";
  EXPECT_THAT(x86("GenuineIntel-6-55-4").events, Not(Contains(Key(only_cascade_lake))));
  EXPECT_THAT(x86("GenuineIntel-6-55-7").events, Contains(Key(only_cascade_lake)));

  const auto zen3 = x86("AuthenticAMD-25-1-1");
  EXPECT_EQ(zen3.terms("ic_tag_hit_miss.instruction_cache_miss"), "event=0x18e,umask=0x18");
  EXPECT_EQ(zen3.terms("de_no_dispatch_per_slot.backend_stalls"), "absent");
  EXPECT_EQ(x86("AuthenticAMD-25-11-1").terms("de_no_dispatch_per_slot.backend_stalls"),
            "event=0x1a0,umask=0x1e");
  EXPECT_THAT(x86("GenuineIntel-15-4-1").events, IsEmpty());
}

TEST_F(BundledTables, AHybridHasEventsAndMetricsForEachKindOfCore) {
  const auto cpu = x86("GenuineIntel-6-97-2");
  EXPECT_EQ(cpu.terms("cpu_core/topdown.slots"), "event=0x0,umask=0x4,period=10000003");
  EXPECT_EQ(cpu.terms("cpu_atom/topdown.slots"), "absent");
  EXPECT_EQ(cpu.metrics.at("cpu_core/tma_retiring").definition,
            R"(cpu_core@topdown\-retiring@ / cpu_core@slots@)");
  EXPECT_EQ(cpu.metrics.at("cpu_atom/tma_retiring").definition,
            "cpu_atom@topdown_retiring.all@ / (5 * cpu_atom@cpu_clk_unhalted.core@)");
}

TEST_F(BundledTables, Power9) {
  const auto cpu = describe(bundled("power9"), "0x004e1202");
  EXPECT_EQ(cpu.terms("pm_ld_miss_l1"), "event=0x3e054");
  EXPECT_THAT(cpu.metrics_in("TopdownL1"), IsSupersetOf({"retiring", "backend_bound"}));
  EXPECT_THAT(cpu.metrics_in("TLB"), IsSupersetOf({"dtlb_mpki", "itlb_mpki"}));
}

TEST_F(BundledTables, ArmCoresHaveTheirOwnEventsOrTheArchitecturalOnes) {
  const auto neoverse_n1 = arm("413fd0c1");
  EXPECT_EQ(neoverse_n1.terms("l1d_cache_rd"), "event=0x40");
  EXPECT_EQ(neoverse_n1.terms("sve_inst_retired"), "absent");

  const auto cortex_a53 = arm("410fd034");
  EXPECT_EQ(cortex_a53.terms("ext_mem_req"), "event=0xc0");
  EXPECT_EQ(cortex_a53.terms("inst_retired"), "event=0x8");

  EXPECT_THAT(arm("611f0221").events, IsEmpty());  // Apple has no architectural events.
  const auto unknown = arm("511f0011");
  EXPECT_EQ(unknown.terms("cpu_cycles"), "event=0x11");
  EXPECT_EQ(unknown.terms("l1d_cache_rd"), "absent");
  EXPECT_THAT(unknown.metrics, Contains(Key("ipc")));
  EXPECT_THAT(arm("411fd401").metrics_in("TopdownL1"),
              IsSupersetOf({"backend_bound", "bad_speculation", "frontend_bound", "retiring"}));
}

TEST_F(BundledTables, EveryX86ModelHasTheBasicMetricsAndMostTheTopDownLevel) {
  const Lines without_top_down{"6-1C", "6-1A", "6-2E", "6-25",  "6-2C",
                               "6-2F", "6-57", "23-1", "23-31", "25-1"};
  Lines models{"6-2A", "6-2D", "6-3A", "6-3E", "6-3C", "6-3F",  "6-3D", "6-4F",
               "6-56", "6-4E", "6-55", "6-7D", "6-6A", "6-8C",  "6-A7", "6-8F",
               "6-CF", "6-AD", "6-97", "6-AA", "6-BD", "6-37",  "6-5C", "6-7A",
               "6-86", "6-96", "6-BE", "6-AF", "6-B6", "25-11", "26-2"};
  models.insert(models.end(), without_top_down.begin(), without_top_down.end());
  for (const auto& model : models) {
    const auto cpu = x86((model[0] == '6' ? "GenuineIntel-" : "AuthenticAMD-") + model + "-1");
    for (const auto* group : {"Summary", "Branch", "Cache", "TLB"}) {
      EXPECT_THAT(cpu.metrics_in(group), Not(IsEmpty())) << model << " " << group;
    }
    if (std::ranges::count(without_top_down, model) == 0) {
      EXPECT_GE(cpu.metrics_in("TopdownL1").size(), 4U) << model;
    }
  }
}

TEST_F(BundledTables, TheTablesInConfigHoldNoProse) {
  const std::string topic = R"(\[[\w ]+\])";
  const std::string event = R"([\w.-]+\t(\w+=(0x[\da-f]+|\d+),?)+)"
                            R"((\t[\w,]+|\tper-package|\tscale=[\w./-]+|\tcompat=\S+)*)";
  const auto count = [&](const std::string& options) {
    return std::stol(
        run("cat $SOURCE/config/pmu/*/{,sys/}*.tsv 2>/dev/null | grep -cxP " + options).out);
  };
  EXPECT_GT(count("'" + event + "'"), 15000);
  EXPECT_EQ(count("-v '" + topic + "|" + event + "'"), 0);
}

}  // namespace
}  // namespace perfhost::test
