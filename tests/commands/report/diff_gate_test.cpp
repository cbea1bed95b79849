// --fail-above, on seeded draws from profiles whose true shares are chosen here.
#include <random>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

enum class Periods : bool { equal, varied };

class DiffGate : public Sandbox {
 protected:
  // Function N has `rates[N]` samples on average. With varied periods, one in ten weighs 30.
  void draw(const std::string& path, const std::vector<double>& rates, Periods periods) {
    SyntheticRecording recording;
    for (std::size_t row = 0; row < rates.size(); ++row) {
      const std::uint64_t address = 0x1000 + 0x100 * row;
      recording.function(address, "f" + std::to_string(row));
      int left = rates[row] > 0 ? std::poisson_distribution(rates[row])(random) : 0;
      for (; left != 0; --left) {
        const bool is_heavy = periods == Periods::varied && random() % 10 == 0;
        recording.sample({.ip = address, .period = is_heavy ? 30000U : 1000U, .in_kernel = true});
      }
    }
    write(path, recording.file());
  }

  // Of 20 pairs of recordings.
  int failures(const std::string& options, const std::vector<double>& before,
               const std::vector<double>& after, Periods periods = Periods::equal) {
    int count = 0;
    for (int pair = 0; pair < 20; ++pair) {
      draw("perf.data.old", before, periods);
      draw("perf.data", after, periods);
      const auto outcome = run("perfhost diff -s sym " + options);
      EXPECT_THAT(outcome.status, ::testing::AnyOf(0, 2)) << outcome.err;
      count += outcome.status == 2 ? 1 : 0;
    }
    return count;
  }

  // A few large rows and a long tail.
  static std::vector<double> profile() {
    std::vector<double> rates(200);
    for (std::size_t row = 0; row < rates.size(); ++row)
      rates[row] = 1000.0 / static_cast<double>(row + 1);
    return rates;
  }

  std::mt19937 random{13};  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run draws the same.
};

TEST_F(DiffGate, PassesTheSameWork) {
  for (const auto periods : {Periods::equal, Periods::varied}) {
    for (const std::string method : {"delta-abs", "ratio", "wdiff:1,1"})
      EXPECT_LE(failures("--fail-above 0 -c " + method, profile(), profile(), periods), 1)
          << method;
  }
  EXPECT_EQ(failures("--fail-above 50 -c ratio --no-noise", profile(), profile()), 20);
}

TEST_F(DiffGate, FailsARealRegression) {
  auto slower = profile();
  slower[1] *= 2;
  for (const std::string gate : {"2 -c delta", "25 -c ratio", "150 -c wdiff:1,2"})
    EXPECT_EQ(failures("--fail-above " + gate, profile(), slower), 20) << gate;
  EXPECT_EQ(failures("--fail-above 100 -c ratio", profile(), slower), 0);
  slower[1] *= 3;
  EXPECT_EQ(failures("--fail-above 25 -c ratio", profile(), slower, Periods::varied), 20);
}

TEST_F(DiffGate, FailsARowThatIsNew) {
  EXPECT_EQ(failures("--fail-above 50 -c ratio", {1000, 0}, {1000, 100}), 20);
  EXPECT_THAT(run("perfhost diff -s sym -c ratio --fail-above 50").err,
              HasSubstr("f1 grew from nothing"));
  EXPECT_EQ(run("perfhost diff -s sym -c ratio --fail-above 50 -b").status, 0);
  EXPECT_EQ(failures("--fail-above 50 -c ratio", {1000, 0}, {1000, 2}), 0);
}

TEST_F(DiffGate, KnowsHowThePeriodsThatAFilterHidesVary) {
  SyntheticRecording recording;
  recording.function(0x1000, "shown");
  recording.function(0x2000, "hidden");
  for (int sample = 0; sample < 1000; ++sample) {
    recording.sample({.ip = 0x1000, .in_kernel = true});
    recording.sample({.ip = 0x2000, .in_kernel = true});
  }
  write("perf.data", recording.file());
  recording.sample({.ip = 0x2000, .period = 1000, .in_kernel = true});
  write("perf.data.old", recording.file());
  // One heavy sample is the whole difference.
  EXPECT_EQ(run("perfhost diff -S shown --fail-above 1").status, 0);
  EXPECT_EQ(run("perfhost diff -S shown --fail-above 1 --no-noise").status, 2);
  EXPECT_THAT(lines_of("perfhost diff -s sym -S shown --noise"),
              ElementsAre("33.33% +16.67% +-21.94% ~ [k] shown"));
  EXPECT_THAT(lines_of("perfhost report -i perf.data.old -F sample,period_range"),
              ElementsAre("2000 1", "1 896"));
}

}  // namespace
}  // namespace perfhost::test
