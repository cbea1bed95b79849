// The kernel's real PMU driver, on an emulated Cortex-A72 that takes one cycle for each
// instruction.
#include "guest.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::EndsWith;
using ::testing::SizeIs;
using ::testing::StartsWith;

constexpr double loop_length = 200'000'000;
constexpr int more_than_fit = 14;  // The PMU has seven counters.

class ArmGuest : public Guest {
 protected:
  static auto is_exact() { return DoubleNear(loop_length, 5); }
  static auto is_near() { return DoubleNear(loop_length, loop_length / 50); }

  static std::string many_events() {
    std::string events = "instructions:u";
    for (int count = 1; count < more_than_fit; ++count) events += ",instructions:u";
    return events;
  }
};

TEST_F(ArmGuest, CountsALoopExactly) {
  EXPECT_THAT(counted("-e instructions:u,cycles:u exact-loop"),
              ElementsAre(is_exact(), is_exact()));
}

TEST_F(ArmGuest, ScalesMultiplexedCounts) {
  EXPECT_THAT(counted("-e " + many_events() + " exact-loop"),
              AllOf(SizeIs(more_than_fit), Each(is_near())));
  EXPECT_THAT(counted("--no-scale -e " + many_events() + " exact-loop"),
              Each(::testing::Lt(0.6 * loop_length)));
}

TEST_F(ArmGuest, CountsGroupsAndBreaksUpWeakOnes) {
  EXPECT_THAT(counted("-e '{cycles,instructions}:u' exact-loop"),
              ElementsAre(is_exact(), is_exact()));
  EXPECT_THAT(counted("-e '{" + many_events() + "}:W' exact-loop"),
              AllOf(SizeIs(more_than_fit), Each(is_near())));
  expect_failure("perfhost stat -e '{" + many_events() + "}' exact-loop",
                 "more counters than the PMU has");
}

TEST_F(ArmGuest, HasItsTableAndMetrics) {
  EXPECT_THAT(output_of("perfhost list"), HasSubstr("l1d_cache_refill_rd"));
  EXPECT_THAT(counted("-e inst_retired:u,r8:u exact-loop"), ElementsAre(is_exact(), is_exact()));
  EXPECT_THAT(run("perfhost stat -M ipc exact-loop").err, ContainsRegex("1\\.00? +ipc"));
}

TEST_F(ArmGuest, SamplesEveryPeriodOfCycles) {
  output_of("perfhost record -q -e cycles:u -c 1000000 exact-loop");
  EXPECT_THAT(samples_by("sym")["[.] _start"], AllOf(::testing::Ge(199), ::testing::Le(200)));
}

TEST_F(ArmGuest, GivesLeavesAndThePltTheirCallers) {
  for (const std::string command : {"profile", "record -g", "record --call-graph dwarf,1024"}) {
    output_of("perfhost " + command + " -e cycles:u -c 100003 plt-caller");
    auto stacks = stacks_from_main(100'003);
    for (const std::string leaf : {"", ";leaf", ";labs", ";labs@plt"}) {
      EXPECT_GT(stacks["main;outer;inner" + leaf], 30) << command << leaf;
      stacks.erase("main;outer;inner" + leaf);
    }
    // What is left is the start of the program.
    long rest = 0;
    for (const auto& [stack, count] : stacks) rest += count;
    EXPECT_LE(rest, 5) << command << ::testing::PrintToString(stacks);
  }
  EXPECT_THAT(output_of("perfhost profile true >&2; perfhost evlist"), StartsWith("cycles"));
}

TEST_F(ArmGuest, Annotates) {
  output_of("perfhost record -q -e cycles:u -c 100003 plt-caller");
  EXPECT_THAT(
      lines_of("perfhost annotate --stdio inner"),
      AllOf(Contains(ContainsRegex(" bl .*labs@plt")), Contains(ContainsRegex(" bl .*leaf")),
            Contains(ContainsRegex("^[1-9][0-9]*\\.[0-9]+ .* add "))));
}

TEST_F(ArmGuest, PassesTheChecksOfHardware) {
  EXPECT_THAT(lines_of("perfhost test hardware -s precise | grep -v 'as asked'"),
              AllOf(SizeIs(4), Each(EndsWith(": Ok"))));
  EXPECT_THAT(output_of("perfhost doctor || true"), ContainsRegex("Hardware counters +yes"));
}

}  // namespace
}  // namespace perfhost::test
