// The arithmetic of `stat`, on readings that only hardware would give.
#include "engine/capture/count/summary.hpp"

#include <gmock/gmock.h>

#include "engine/events/generic_events.hpp"

namespace perfhost::counts {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::Pair;

class Counts : public ::testing::Test {
 protected:
  events::EventRequest& add(std::string_view name, const std::vector<kernel::Reading>& readings) {
    auto& event = setup.events.emplace_back(
        CountedEvent{events::find_generic_event(name).value_or(events::EventRequest{})});
    event.request.name = name;
    for (int cpu = 0; cpu < std::ssize(readings); ++cpu) event.sites.push_back({.cpu = 4 * cpu});
    round.readings.push_back(readings);
    return event.request;
  }

  std::vector<Line> lines() const {
    Summary summary(settings, {});
    summary.add_run(setup, round);
    return summary.sheet().sections.at(0).lines;
  }

  std::vector<std::pair<std::string, double>> derived() const {
    std::vector<std::pair<std::string, double>> all;
    for (const auto& line : lines()) {
      for (const auto& each : line.derived) all.emplace_back(each.unit, each.value);
    }
    return all;
  }

  SummarySettings settings;
  counts::Setup setup;
  Round round{std::chrono::nanoseconds(2000)};
};

TEST_F(Counts, AreScaledByTheirTimeOnACounter) {
  add("cycles", {{100, 1000, 200}, {50, 1000, 300}});
  add("instructions", {{0, 1000, 0}});
  EXPECT_EQ(lines()[0].value, 600);
  EXPECT_EQ(lines()[0].percent_running, 25);
  EXPECT_EQ(lines()[1].state, Line::State::not_counted);
  settings.scales = false;
  EXPECT_EQ(lines()[0].value, 150);
}

TEST_F(Counts, GiveDerivedMetrics) {
  const auto count = [&](std::string_view name, std::uint64_t value) {
    add(name, {{value, 1, 1}});
  };
  count("task-clock", 1000);
  count("cycles", 3000);
  count("stalled-cycles-backend", 750);
  count("instructions", 1500);
  count("branches", 200);
  count("branch-misses", 10);
  EXPECT_THAT(derived(), ElementsAre(Pair("CPUs utilized", DoubleEq(0.5)), Pair("GHz", DoubleEq(3)),
                                     Pair("backend cycles idle", 25), Pair("insn per cycle", 0.5),
                                     Pair("stalled cycles per insn", 0.5),
                                     Pair("M/sec", DoubleEq(200)), Pair("of all branches", 5)));
}

TEST_F(Counts, AreComparedOnlyOverTheSameCode) {
  add("cycles", {{100, 1, 1}}).attributes.exclude_kernel = 1;
  add("instructions", {{300, 1, 1}});
  EXPECT_THAT(derived(), ElementsAre());
  add("instructions", {{200, 1, 1}}).attributes.exclude_kernel = 1;
  EXPECT_THAT(derived(), ElementsAre(Pair("insn per cycle", 2)));
}

TEST_F(Counts, OfAPackageAreTakenOnce) {
  setup.topology = {{0, {.socket = 0}}, {4, {.socket = 0}}, {8, {.socket = 1}}};
  add("cycles", {{7, 1, 1}, {7, 1, 1}, {30, 1, 1}}).per_package = true;
  EXPECT_EQ(lines()[0].value, 37);
}

TEST_F(Counts, OfASnapshotAreNotSubtracted) {
  add("cycles", {{7, 1, 1}});
  add("cycles", {{7, 1, 1}}).is_snapshot = true;
  const auto change = difference(setup, round, round);
  EXPECT_EQ(change.readings[0][0].value, 0);
  EXPECT_EQ(change.readings[1][0].value, 7);
}

}  // namespace
}  // namespace perfhost::counts
