#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>

#include "pmu_plugin.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::Key;
using ::testing::StartsWith;

constexpr auto skylake_server = "GenuineIntel-6-55-4";

class Libpfm : public PmuPlugins {
 protected:
  void SetUp() override {
    if (output_of("uname -m") != "x86_64\n") GTEST_SKIP() << "libpfm has x86 events only on x86";
  }

  // libpfm is set up once in a process, so each CPU gets a process of its own.
  static void in_child(const std::function<void()>& checks) {
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
      EXPECT_NO_THROW(checks());
      std::fflush(stdout);
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }

  const std::string plugin = bundled("libpfm4");
};

TEST_F(Libpfm, EncodesForTheCpuOfTheRequest) {
  in_child([&] {
    const auto intel = encode(plugin, skylake_server, "UOPS_ISSUED:ANY:c=1:i:u:period=1000");
    EXPECT_EQ(intel.error, "");
    EXPECT_EQ(intel.attributes.type, PERF_TYPE_RAW);
    EXPECT_EQ(intel.attributes.config, 0x180010eU);
    EXPECT_EQ(intel.attributes.sample_period, 1000U);
    EXPECT_TRUE(intel.attributes.exclude_kernel);
    EXPECT_FALSE(intel.attributes.exclude_user);
  });
  in_child([&] {
    const auto amd = encode(plugin, "AuthenticAMD-23-31", "retired_branch_instructions");
    EXPECT_EQ(amd.attributes.config, 0xc2U);
    EXPECT_FALSE(amd.attributes.exclude_kernel);
    EXPECT_EQ(std::getenv("LIBPFM_FORCE_PMU"), nullptr);
  });
}

TEST_F(Libpfm, AFailureHasTheLibrarysWords) {
  in_child([&] {
    EXPECT_EQ(encode(plugin, skylake_server, "NO_SUCH").error,
              "libpfm4 event 'NO_SUCH': event not found");
    EXPECT_THAT(encode(plugin, skylake_server, "INST_RETIRED:NO_SUCH").error,
                HasSubstr("invalid event attribute"));
  });
}

TEST_F(Libpfm, DescribesEventsAndUnitMasks) {
  in_child([&] {
    const auto cpu = describe(plugin, skylake_server);
    EXPECT_THAT(cpu.events, Contains(Key("skx::INST_RETIRED")));
    EXPECT_THAT(cpu.events.at("skx::INST_RETIRED:ANY_P").summary,
                HasSubstr("instructions retired"));
    EXPECT_EQ(cpu.terms("skx::INST_RETIRED:ANY_P"), "");
    EXPECT_THAT(describe(plugin, "AuthenticAMD-23-31").error, HasSubstr("cannot change"));
  });
}

TEST_F(Libpfm, FollowsTheCpuOfTheRequest) {
  // A real CPU has a stepping, and not one of these, so none is this machine.
  const std::map<std::string, std::string> cases{{"GenuineIntel-6-55-0", "skx::"},
                                                 {"GenuineIntel-6-55-F", "clx::"},
                                                 {"GenuineIntel-6-3C", "hsw::"},
                                                 {"GenuineIntel-6-3F", "hsw_ep::"},
                                                 {"GenuineIntel-6-8F", "spr::"},
                                                 {"AuthenticAMD-23-1", "amd64_fam17h_zen1::"},
                                                 {"AuthenticAMD-25-21", "amd64_fam19h_zen3::"},
                                                 {"AuthenticAMD-25-11", "amd64_fam19h_zen4::"}};
  for (const auto& cpu_and_prefix : cases) {
    in_child([&] {
      const auto& [cpu_id, prefix] = cpu_and_prefix;
      const auto cpu = describe(plugin, cpu_id);
      EXPECT_GT(cpu.events.size(), 100U) << cpu_id;
      EXPECT_THAT(cpu.events, Each(Key(StartsWith(prefix))));
    });
  }
}

TEST_F(Libpfm, AnUnknownCpuGetsNothing) {
  for (const std::string cpu_id : {"0x004e1202", "GenuineIntel-6-FF-0"}) {
    in_child([&] {
      EXPECT_EQ(describe(plugin, cpu_id), Description());
      EXPECT_EQ(encode(plugin, cpu_id, "INST_RETIRED").error,
                "libpfm4 has no events for CPU " + cpu_id);
    });
  }
}

TEST_F(Libpfm, ThisMachineAlsoHasTheKernelsEvents) {
  const auto cpu_id = output_of(
      R"(awk -F '\t*: ' '{ field[$1] = $2 } END { printf "%s-%d-%X-%X", field["vendor_id"],
         field["cpu family"], field["model"], field["stepping"] }' /proc/cpuinfo)");
  in_child([&] {
    const auto encoding = encode(plugin, cpu_id, "perf::PAGE-FAULTS");
    EXPECT_EQ(encoding.error, "");
    EXPECT_EQ(encoding.attributes.type, PERF_TYPE_SOFTWARE);
    EXPECT_EQ(encoding.attributes.config, PERF_COUNT_SW_PAGE_FAULTS);
  });
}

}  // namespace
}  // namespace perfhost::test
