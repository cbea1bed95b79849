// A recording that was added to a store gives the figures that it gives itself.
#include <algorithm>

#include "support/namesakes.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class StoredRecording : public LiveSandbox {
 protected:
  void add() const { output_of("perfhost store add profiles.db perf.data --label build=41"); }

  // Rows with equal figures may come in another order.
  void expect_same(const std::string& command, const std::string& with_rows) const {
    auto direct = lines_of("perfhost " + command + " -i perf.data");
    auto stored = lines_of("perfhost " + command + " -i 'profiles.db?build=41'");
    EXPECT_THAT(direct, ::testing::Contains(HasSubstr(with_rows))) << command;
    std::ranges::sort(direct);
    std::ranges::sort(stored);
    EXPECT_EQ(stored, direct) << command;
  }

  void expect_same_tables(const std::string& function) const {
    const std::string report = "report --format csv -g none -n --show-total-period ";
    expect_same(report + "--no-children -s comm,dso,symbol", function);
    expect_same(report + "--children -s comm,dso,symbol", function);
    expect_same(report + "--children --no-inline -s dso,symbol", function);
    expect_same("export --format folded", function);
  }
};

TEST_F(StoredRecording, HasItsSamplesPeriodsChildrenAndInlinedFrames) {
  output_of("perfhost record -q -e faults:u -c 1 --call-graph auto,2048 tree-optimised");
  add();
  expect_same_tables("main");
  EXPECT_THAT(output_of("perfhost report --children -g none -i profiles.db"),
              HasSubstr("(inlined)"));
}

TEST_F(StoredRecording, KeepsOverloadsAndStaticFunctionsApart) {
  output_of(record_namesakes("."));
  add();
  expect_same_tables("main");
}

TEST_F(StoredRecording, HasItsStatesAndReasons) {
  const auto outcome = run("perfhost record -q --off-cpu -g known-waits reasons");
  if (outcome.err.find("perf_event_paranoid") != std::string::npos)
    GTEST_SKIP() << "this user may not sample the kernel: " << outcome.err;
  add();
  const std::string report = "report --format csv -g none -n --show-total-period ";
  expect_same(report + "--no-children -s state,reason", "blocked");
  expect_same(report + "--children -s state,symbol", "blocked,main");
  EXPECT_EQ(samples_by("state", "-i 'profiles.db?state=blocked'"),
            (Counts{{"blocked", samples_by("state")["blocked"]}}));
}

}  // namespace
}  // namespace perfhost::test
