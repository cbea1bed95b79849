#include "pmu_plugin.hpp"

namespace perfhost::test {
namespace {

using ::testing::Key;

constexpr auto acme_cpu = "AcmeSilicon-1-2-0";

class Building : public PmuPlugins {
 protected:
  Building() { output_of("cp -r $SOURCE/sdk/examples/vendor-events 'my [tables]'"); }

  // A file that is loaded stays as it was, so each build is loaded under a new name.
  Description build_and_describe(const std::string& copy) const {
    output_of("cmake --build out && cp out/vendor.so " + copy);
    return describe(copy, acme_cpu);
  }

  const std::string model = "my [tables]/acme/roadrunner/";
};

TEST_F(Building, TheExampleWorksBothWays) {
  const std::string plugin = "$BUILD/sdk/examples/acme.so";
  const auto built = describe(plugin, acme_cpu);
  EXPECT_EQ(built, describe(bundled("folder"), acme_cpu, "my [tables]"));
  EXPECT_EQ(built.terms("core.retired"), "event=0x8,period=2000003");
  EXPECT_EQ(built.events.at("uncore_dram/dram.reads").scale, 64);
  EXPECT_THAT(built.metrics_in("Summary"), ElementsAre("ipc", "l1d_miss_rate"));
  EXPECT_TRUE(cpu_matches(acme_cpu, selector_of(plugin)));
  EXPECT_FALSE(cpu_matches("AcmeSilicon-1-3-0", selector_of(plugin)));
}

TEST_F(Building, AVendorBuildsWithTheInstalledSdk) {
  write("CMakeLists.txt", R"(
      cmake_minimum_required(VERSION 3.25)
      project(vendor LANGUAGES NONE)
      set(CMAKE_C_FLAGS "-std=c11 -Wall -Wextra -Wpedantic -Werror")
      find_package(perfhost REQUIRED)
      perfhost_add_pmu_plugin(vendor "my [tables]"))");
  write(model + "odd.json", R"([{"EventName": "ODD", "EventCode": 1, "ScaleUnit": "6.1e-5\u00b5s",
      "BriefDescription": "\"; */ \\ ?)"
                            R"(?/ %s {}\n#error \u00e91\t7"}])");
  output_of(
      "cmake --install $BUILD --component sdk --prefix prefix && "
      "cmake -S . -B out -G Ninja -DCMAKE_PREFIX_PATH=$PWD/prefix");
  const auto first = build_and_describe("first.so");
  EXPECT_EQ(first.events.at("odd").summary, "\"; */ \\ ?\?/ %s {}\n#error \u00e91\t7");
  EXPECT_EQ(first, describe(bundled("folder"), acme_cpu, "my [tables]"));

  write(model + "odd.json", R"([{"EventName": "ODD", "EventCode": "odd"}])");
  expect_failure("cmake --build out >&2", "odd.json: ODD: EventCode is 'odd'");
  write(model + "odd.json", R"([{"EventName": "ODD", "EventCode": 2}])");
  EXPECT_EQ(build_and_describe("changed.so").terms("odd"), "event=0x2");

  std::filesystem::rename(folder / model / "odd.json", folder / "odd.json");
  EXPECT_EQ(build_and_describe("removed.so").terms("odd"), "absent");
  std::filesystem::rename(folder / "odd.json", folder / model / "odd.json");
  EXPECT_EQ(build_and_describe("added.so").terms("odd"), "event=0x2");
}

TEST_F(Building, TheImporterKeepsOnlyFacts) {
  write("more.csv", "\"Acme.{1,40}\",,common.json,core\n");
  output_of("perfhost-pmu-tables import 'my [tables]' facts --more-cpus more.csv");
  EXPECT_EQ(read("facts/roadrunner.tsv"),
            "[cache]\n"
            "l1d.loads\tevent=0x40,umask=0x1,period=100003\n"
            "l1d.load_misses\tevent=0x40,umask=0x2,period=100003\tprecise\n"
            "[pipeline]\n"
            "core.cycles\tevent=0x11,period=2000003\n"
            "core.retired\tevent=0x8,period=2000003\n"
            "[uncore memory]\n"
            "dram.reads\tevent=0x4,umask=0x3\tuncore_dram\tper-package\tscale=64Bytes\n");
  EXPECT_THAT(describe(bundled("folder"), "AcmeSilicon-9-9-0", "facts").events,
              ElementsAre(Key("core.cycles"), Key("core.retired")));
  expect_failure("perfhost-pmu-tables import 'my [tables]' facts --only intel", "no table");
}

TEST_F(Building, ABasicMetricMustNameEventsThatItsModelHas) {
  const auto write_metric = [&](const std::string& formula) {
    write("basic.json", R"({"Metrics": [{"MetricName": "basic", "Formulas": {)" + formula + "}}]}");
  };
  const std::string tool = "perfhost-pmu-tables source 'my [tables]' out.c --name x ";
  write_metric(R"("roadrunner": "2 * ipc if #smt_on else l1d.loads")");
  EXPECT_EQ(output_of(tool + "--metrics basic.json && grep -c smt_on out.c"), "1\n");

  write_metric(R"("roadrunner": "l1d.stores / core.cycles")");
  expect_failure(tool + "--metrics basic.json", "basic: acme/roadrunner has no event l1d.stores");
  output_of(tool + "--optional-metrics basic.json");
  EXPECT_THAT(read("out.c"), Not(HasSubstr("l1d.stores")));

  write_metric(R"("coyote": "1")");
  expect_failure(tool + "--metrics basic.json", "basic: there is no table coyote");
}

}  // namespace
}  // namespace perfhost::test
