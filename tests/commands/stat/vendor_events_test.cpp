#include <nlohmann/json.hpp>
#include <regex>

#include "support/sandbox.hpp"
#include "support/simulated_machine.hpp"

namespace perfhost::test {
namespace {

using nlohmann::json;

class VendorEvents : public Sandbox {
 protected:
  // perf must know at least `least` of our events, and encode each as we do.
  void compare_with_perf(const std::string& cpu, const SimulatedMachine::Files& formats,
                         std::size_t least) const {
    // A type that no kernel has, so that perf opens nothing where there is a PMU.
    machine.add_pmu("cpu", 4242, formats);
    const auto simulated =
        "export " + std::string(SimulatedMachine::environment) + "PERF_CPUID=" + cpu + "\n";
    const auto names =
        lines_of(simulated +
                 "names() { $1 list --raw-dump --deprecated pmu | tr ' ' '\\n' | sort -u; }\n"
                 "comm -12 <(names perf) <(names perfhost) | grep . | paste -sd,")
            .at(0);
    const auto ours = json::parse(output_of(simulated + "perfhost list --resolve " + names));
    const auto theirs = run(simulated + "perf stat -vv -e " + names + " true").err;
    ASSERT_GE(ours.size(), least);
    std::size_t start = 0;
    for (const auto& event : ours) {
      const std::string name = event["name"];
      start = theirs.find("perf_event_attr:", start);
      const auto block = theirs.substr(start, theirs.find("-----", start) - start);
      start = theirs.find("\n" + name + " event is not supported", start);
      EXPECT_EQ(event["config"], number_after(block, "config  +")) << name;
      EXPECT_EQ(event["config1"], number_after(block, "config1 \\} +")) << name;
      const auto terms = theirs.substr(theirs.find(name + " -> "));
      EXPECT_EQ(event["sample_period"], number_after(terms.substr(0, terms.find('\n')), "period="))
          << name;
    }
  }

  static std::uint64_t number_after(const std::string& text, const std::string& label) {
    std::smatch match;
    return std::regex_search(text, match, std::regex(label + "(\\w+)"))
               ? std::stoull(match[1], nullptr, 0)
               : 0;
  }

  SimulatedMachine machine{folder};
};

TEST_F(VendorEvents, AgreeWithPerfOnSkylakeX) {
  if (!has_perf_6_1() || run("test $(uname -m) = x86_64").status != 0)
    GTEST_SKIP() << "needs perf 6.1 for x86";
  compare_with_perf("GenuineIntel-6-55-4", SimulatedMachine::skylake_formats(), 450);
}

TEST_F(VendorEvents, AgreeWithPerfOnZen3) {
  if (!has_perf() || run("test $(uname -m) = x86_64").status != 0)
    GTEST_SKIP() << "needs perf for x86";
  compare_with_perf("AuthenticAMD-25-1-1", SimulatedMachine::zen_formats(), 220);
}

TEST_F(VendorEvents, ComeAlikeFromAFolderAndItsPlugin) {
  const std::string perfhost = "PERF_CPUID=AcmeSilicon-1-1-0 perfhost --plugin ";
  const std::string list = " list -v --details pmu metricgroup";
  const auto text = output_of(perfhost + "$SOURCE/sdk/examples/vendor-events" + list);
  EXPECT_THAT(text, HasSubstr("Metric Groups:"));
  EXPECT_THAT(text, HasSubstr("cpu/event="));
  EXPECT_EQ(output_of(perfhost + "$BUILD/sdk/examples/acme.so" + list), text);
}

TEST_F(VendorEvents, OfAnAbsentPmuAreListedOnlyForAnotherMachine) {
  const auto list = SimulatedMachine::environment + std::string("perfhost list pmu");
  const auto uncore = ::testing::ContainsRegex("Unit: (uncore_|amd_)");
  EXPECT_THAT(output_of(list), Not(uncore));
  EXPECT_THAT(output_of("export PERF_CPUID=AuthenticAMD-25-1-1; " + list), uncore);
}

TEST_F(VendorEvents, LoadOnlyTheMatchingPlugin) {
  const std::string loaded = " 2>&1 | grep -oP 'calling init: .*/plugins/\\K[^/]*$'";
  EXPECT_THAT(
      lines_of("PERF_CPUID=004e1202 LD_DEBUG=files perfhost list --resolve pm_cyc" + loaded),
      ElementsAre("list.so", "memory-events.so", "power9.so"));  // The second is for any CPU.
  EXPECT_THAT(lines_of("LD_DEBUG=files perfhost list --resolve cycles,faults" + loaded),
              ElementsAre("list.so"));
}

TEST_F(VendorEvents, OfABadTableAreRefused) {
  write("table/mapfile.csv", "Acme-1,v1,one,core\n");
  write("table/one/cache.JSON", R"([{"EventName": "MISS", "EventCode": "zz"}])");
  const auto outcome = run("PERF_CPUID=Acme-1 perfhost --plugin table list");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              ::testing::AllOf(HasSubstr("cache.JSON"), HasSubstr("MISS"), HasSubstr("zz")));
}

TEST_F(VendorEvents, AreListedByCategoryAndGlob) {
  const std::string list = "PERF_CPUID=GenuineIntel-6-55-4 perfhost list ";
  EXPECT_THAT(lines_of(list + "sw"), ::testing::Contains("page-faults OR faults [Software event]"));
  EXPECT_THAT(output_of(list + "cache --raw-dump"),
              ::testing::StartsWith("L1-dcache-load-misses L1-dcache-loads "));
  EXPECT_EQ(output_of(list + "--raw-dump 'ARITH.*'"), "arith.divider_active\n");
  EXPECT_THAT(lines_of(list + "metricgroup --no-desc"),
              ::testing::IsSupersetOf({"TopdownL1:", "tma_retiring"}));
  const auto row =
      json::parse(output_of(list + "arith.divider --format json"))["tables"][0]["rows"][0];
  EXPECT_THAT(row["encoding"].get<std::string>(), HasSubstr("event=0x14"));
  EXPECT_THAT(run(list + "cycels").err, HasSubstr("Did you mean: cycles"));
}

TEST_F(VendorEvents, GetDescriptionsFromLibpfm) {
  if (run("test $(uname -m) = x86_64").status != 0)
    GTEST_SKIP() << "libpfm4 knows its own architecture alone";
  EXPECT_THAT(output_of("PERF_CPUID=GenuineIntel-6-55-4 perfhost list arith.divider_active"),
              HasSubstr("divide"));
  // This one has another name there.
  EXPECT_THAT(output_of("PERF_CPUID=AuthenticAMD-25-1-1 perfhost list ex_ret_instr"),
              HasSubstr("nstructions retired"));
}

class Metrics : public LiveSandbox {
 protected:
  // The simulated PMUs have the type of software events, so that the table's events really count.
  Metrics() {
    machine.add_pmu("cpu", 1, {{"format/event", "config:0-7"}});
    machine.add_cpu(0, 0, 0, 0);
    write("table/mapfile.csv", "Acme-1,v1,one,core\n");
    write("table/one/events.json", R"([
      {"EventName": "FAULT.ANY", "EventCode": "2", "SampleAfterValue": "100"},
      {"EventName": "FAULT.MINOR", "EventCode": "5"}, {"EventName": "FAULT.MAJOR", "EventCode": "6"},
      {"EventName": "UNC.READS", "EventCode": "1", "Unit": "iMC"}])");
    write("table/one/metrics.json", R"json([
      {"MetricName": "minor_share", "MetricExpr": "FAULT.MINOR:u / all_faults", "ScaleUnit": "100%", "MetricGroup": "Paging"},
      {"MetricName": "all_faults", "MetricExpr": "FAULT.MAJOR:u if #smt_on else cpu@FAULT.ANY@u", "MetricGroup": "Paging;All"},
      {"MetricName": "bandwidth", "MetricExpr": "UNC.READS / duration_time", "MetricGroup": "All"},
      {"MetricName": "loop", "MetricExpr": "1 + loop"},
      {"MetricName": "typo", "MetricExpr": "FAULT.ANY / FAULT.MINRO"},
      {"MetricName": "torn", "MetricExpr": "(FAULT.ANY"}])json");
  }

  SimulatedMachine machine{folder};
  const std::string perfhost =
      std::string(SimulatedMachine::environment) + "PERF_CPUID=Acme-1 perfhost --plugin table ";
};

TEST_F(Metrics, AreComputedFromSharedCounts) {
  const auto rows = json::parse(output_of(
      perfhost +
      "stat --log-fd 1 --format json -M paging known-counts faults 1000"))["tables"][0]["rows"];
  std::map<std::string, double> values;
  for (const auto& row : rows) {
    if (row["status"] == "counted") values[row["event"]] += row["value"].get<double>();
    const auto unit = row["metric_unit"].get<std::string>();
    if (!unit.empty()) values[unit] = row["metric_value"];
  }
  EXPECT_NEAR(values["all_faults"], 1100, 100);
  EXPECT_NEAR(values["%  minor_share"], 100 * values["FAULT.MINOR:u"] / values["all_faults"], 1e-6);
  EXPECT_EQ(values["cpu/FAULT.ANY/u"], values["all_faults"]) << "it is counted once";
  EXPECT_FALSE(values.contains("FAULT.MAJOR:u")) << "a branch that is not taken is not counted";
}

TEST_F(Metrics, HaveNoColumnForWhatTheCpuLacks) {
  const auto lines = lines_of(perfhost + "stat --log-fd 1 -x, --metric-only -M All known-counts");
  EXPECT_THAT(lines, ElementsAre("all_faults", ::testing::MatchesRegex("[0-9]+\\.00")));
}

TEST_F(Metrics, KeepTopDownEventsNextToSlots) {
  machine.add_pmu("cpu", 1, {{"events/slots", "event=0"}, {"events/topdown-retiring", "event=3"}});
  write("table/one/topdown.json",
        R"([{"MetricName": "mixed", "MetricExpr": "FAULT.ANY / topdown\\-retiring"}])");
  EXPECT_THAT(
      lines_of(perfhost + "stat --log-fd 1 -x, -M mixed true | cut -d, -f3"),
      ElementsAre(HasSubstr("slots"), HasSubstr("topdown-retiring"), HasSubstr("FAULT.ANY")));
}

TEST_F(Metrics, NameTheirMistakes) {
  expect_failure(perfhost + "stat -M pagign true", "Did you mean: Paging");
  expect_failure(perfhost + "stat -M loop true", "defined by itself");
  expect_failure(perfhost + "stat -M typo true", "metric 'typo': unknown event 'FAULT.MINRO'");
  expect_failure(perfhost + "stat -M torn true", "torn");
}

TEST_F(Metrics, PeriodsOfTablesAreWeakAndTermsAreNot) {
  const auto periods = [&](const std::string& options) {
    return lines_of(
        perfhost + "record -q " + options +
        " -e fault.any:u,fault.any/period=7/u,fault.minor:u true\n"
        "perfhost report --header-only | sed -n 's/.*sample_freq } = \\([0-9]*\\).*/\\1/p'");
  };
  EXPECT_THAT(periods(""), ElementsAre("100", "7", ::testing::_));
  EXPECT_THAT(periods("-c 3"), ElementsAre("3", "7", "3"));
  EXPECT_THAT(periods("-F 50"), ElementsAre("50", "7", "50"));
}

TEST_F(Metrics, OfTheBundledTablesResolve) {
  for (const std::string cpu :
       {"GenuineIntel-6-55-4", "GenuineIntel-6-8F-8", "GenuineIntel-6-97-2", "GenuineIntel-6-86-1",
        "AuthenticAMD-25-1-1", "AuthenticAMD-25-11-1", "004e1202", "0x410fd0c0", "0x410fd490"}) {
    output_of("export PERF_CPUID=" + cpu +
              "\nperfhost stat -M $(perfhost list --raw-dump metric | tr ' ' ,) true");
  }
  // Intel's slots counter must lead the events that are derived from it.
  EXPECT_THAT(
      lines_of("PERF_CPUID=GenuineIntel-6-8F-8 perfhost stat --log-fd 1 -x, -M tma_retiring true")
          .at(0),
      HasSubstr("cpu/slots/"));
}

TEST_F(Metrics, OfTheKernelsTablesResolve) {
  const char* tree = std::getenv("PERFHOST_PMU_EVENTS");
  if (tree == nullptr)
    GTEST_SKIP() << "PERFHOST_PMU_EVENTS does not name the kernel's pmu-events/arch";
  for (const auto& [cpu, architecture] : {std::pair{"GenuineIntel-6-55-4", "x86"},
                                          {"AuthenticAMD-25-1-1", "x86"},
                                          {"004e1202", "powerpc"}}) {
    const auto command =
        std::string("PERF_CPUID=") + cpu + " perfhost --plugin " + tree + "/" + architecture;
    output_of("names=$(" + command + " list --raw-dump metric | tr ' ' ,)\n" +=
              command + " stat -M $names true");
  }
}

}  // namespace
}  // namespace perfhost::test
