#include <nlohmann/json.hpp>

#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"
#include "support/simulated_machine.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

struct Build {
  std::string name;
  std::string folder;
  std::string age;  // See aged.h.
};

void PrintTo(const Build& build, std::ostream* out) { *out << build.name; }

class FrozenPlugins : public Sandbox, public ::testing::WithParamInterface<Build> {
 protected:
  FrozenPlugins() {
    constexpr std::uint64_t text = 0xffffffff81000000;
    SyntheticRecording recording;
    recording.with_stacks = true;
    recording.function(text, "parse");
    recording.function(text + 0x100, "print");
    recording.function(text + 0x200, "_Frozen_sort");
    recording.name(1, 7, "reader");
    recording.name(1, 8, "writer");
    recording.sample({.time = 10, .ip = text + 1, .pid = 7, .period = 5, .in_kernel = true});
    recording.sample({.time = 20, .ip = text + 0x101, .pid = 8, .period = 3, .in_kernel = true});
    recording.sample({.time = 30, .ip = text + 0x201, .pid = 8, .period = 2, .in_kernel = true});
    write("perf.data", recording.file());
  }

  const std::string host = "SDK_AGE=" + GetParam().age +
                           " perfhost --plugin-dir $BUILD/tests/sdk/" + GetParam().folder + " ";
};

TEST_P(FrozenPlugins, ACommandReadsGroupsAndPrints) {
  EXPECT_THAT(lines_of(host + "frozen --comms reader perf.data"),
              ElementsAre("setting blue", "sample cpu-clock reader 7 parse parse:0 -1",
                          "samples,symbol", "1,parse"));
  EXPECT_THAT(output_of(host + "frozen --help"), HasSubstr("--comms"));
}

TEST_P(FrozenPlugins, ASortKeyGroupsWhatADemanglerNamed) {
  EXPECT_EQ(samples_by("frozen", "", host), (Counts{{"p", 2}, {"s", 1}}));
}

TEST_P(FrozenPlugins, AFormatTakesTables) {
  EXPECT_THAT(lines_of(host + "report --format frozen --no-children -g none -n -s comm -c reader"),
              ElementsAre("overhead 50%", "samples 1", "comm reader"));
}

TEST_P(FrozenPlugins, AFormatTakesSamples) {
  EXPECT_THAT(lines_of(host + "export -o out.frozen && cat out.frozen"),
              ElementsAre("one event", "10 5 ffffffff81000001", "20 3 ffffffff81000101",
                          "30 2 ffffffff81000201"));
}

TEST_P(FrozenPlugins, APmuAddsAnEventAndAMetric) {
  SimulatedMachine(folder).add_pmu("cpu", 4, SimulatedMachine::skylake_formats());
  const auto simulated =
      SimulatedMachine::environment + std::string("PERF_CPUID=Frozen-1-2 ") + host;
  const auto event =
      nlohmann::json::parse(output_of(simulated + "list --resolve frozen.event")).at(0);
  EXPECT_EQ(event["config"], 0x3412);
  EXPECT_EQ(event["sample_period"], 5003);
  EXPECT_THAT(output_of(simulated + "list metric"), HasSubstr("frozen_metric"));
}

TEST_P(FrozenPlugins, ADecoderGivesBranchesAndErrors) {
  using Custom = CustomRecording;
  constexpr std::uint32_t trace_info = 70;
  constexpr std::uint32_t trace_data = 71;
  const auto trace = Custom::words({0x1000, 0x2000, 0x3000, 0});
  Custom recording;
  recording.event("frozen//", {.type = 42, .sample_period = 1});
  recording.record(trace_info, 0, Custom::words({1001, 42}));
  recording.record(trace_data, 0,
                   Custom::words({trace.size(), 0, 0, Custom::pair(0, 5), Custom::pair(~0U, 0)}));
  write("trace.data", recording.bytes() + trace);
  EXPECT_THAT(lines_of(host + "script -i trace.data --itrace=be -F ip,addr"),
              ElementsAre("1000 => 2000", HasSubstr("ip 0x3000 code 7: No target")));
}

// A later release's fields come after today's, so the longer structs are those of today's headers.
INSTANTIATE_TEST_SUITE_P(Sdk, FrozenPlugins,
                         ::testing::Values(Build{"AsReleased", "released/c"},
                                           Build{"WithShorterStructs", "released/c", "older"},
                                           Build{"WithLongerStructs", "rebuilt/c", "newer"},
                                           Build{"Rebuilt", "rebuilt/c"},
                                           Build{"WrappedAsReleased", "released/wrapped"},
                                           Build{"WrappedAndRebuilt", "rebuilt/wrapped"}),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace perfhost::test
