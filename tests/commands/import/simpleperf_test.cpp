#include "simpleperf_features.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

constexpr std::uint32_t first_feature = 128;
constexpr std::uint32_t second_feature = 132;
constexpr std::uint64_t kernel_start = 0xffffffc008000000;
constexpr std::uint64_t module_start = 0xffffffc001000000;

class Simpleperf : public Sandbox, public ::testing::WithParamInterface<std::uint32_t> {
 protected:
  static std::string tables() {
    const std::vector<SimpleperfFile> files = {
        {"/system/lib64/libui.so",
         SimpleperfFile::elf,
         0x5000,
         0x4000,
         {{0x5100, 0x20, "_Z4drawi"}, {0x5200, 0x20, "blend"}}},
        {"/data/app/base.vdex", SimpleperfFile::dex, 0, 0x40, {{0x300, 0x10, "App.onCreate"}}},
        {"[kernel.kallsyms]",
         SimpleperfFile::kernel,
         0,
         0,
         {{kernel_start + 0x100, 0x40, "schedule"}}},
        {"/vendor/lib/modules/wlan.ko",
         SimpleperfFile::kernel_module,
         0x10,
         0x1010,
         {{0x80, 0x40, "transmit"}}}};
    std::string section;
    for (const auto& file : files) {
      section += GetParam() == first_feature ? file.first_form() : file.second_form();
    }
    return section;
  }

  void write_recording(const std::string& section) const {
    SyntheticRecording recording;
    recording.name(0, 1, "app");
    recording.map_kernel(kernel_start, 0x100000, "[kernel.kallsyms]");
    recording.map_kernel(module_start, 0x10000, "/vendor/lib/modules/wlan.ko");
    recording.map(1, 1, 0x70000000, 0x1000, "/system/lib64/libui.so", 0x4000);
    recording.map(1, 1, 0x80000000, 0x1000, "/data/app/base.vdex");
    for (const std::uint64_t ip : {0x70000100U, 0x7000011fU, 0x70000204U, 0x80000304U}) {
      recording.sample({.time = 2, .ip = ip});
    }
    recording.sample({.time = 3, .ip = kernel_start + 0x110, .in_kernel = true});
    recording.sample({.time = 3, .ip = module_start + 0x1090, .in_kernel = true});
    recording.feature(GetParam(), section);
    write("perf.data", recording.file());
  }
};

TEST_P(Simpleperf, StoredSymbolsNameSamples) {
  write_recording(tables());
  EXPECT_EQ(samples_by("sym"), (Counts{{"[.] draw", 2},
                                       {"[.] blend", 1},
                                       {"[.] App.onCreate", 1},
                                       {"[k] schedule", 1},
                                       {"[k] transmit", 1}}));
}

TEST_P(Simpleperf, DamagedSymbolsCostOnlyTheNames) {
  write_recording(tables().substr(0, 40));
  const auto outcome = run("perfhost report --stdio -s dso");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("libui.so"));
  EXPECT_THAT(outcome.err,
              HasSubstr("the symbols that simpleperf stored in perf.data are not used"));
}

INSTANTIATE_TEST_SUITE_P(Features, Simpleperf, ::testing::Values(first_feature, second_feature),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace perfhost::test
