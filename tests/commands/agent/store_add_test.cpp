#include "stored.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

constexpr std::uint64_t second = 1'000'000'000;

class StoreAdd : public StoreSandbox {
 protected:
  // It has no date, and samples in three of its minutes.
  void write_undated(const std::string& name) const {
    SyntheticRecording recording;
    recording.text_feature(3, "web-1");
    recording.name(0, 1, "api", true);
    for (const std::uint64_t time : {10, 11, 75, 200})
      recording.sample({.time = time * second, .ip = 0x1000, .period = 5});
    write(name, recording.file());
  }
};

TEST_F(StoreAdd, StoresTheStacksOfReportWithLabels) {
  output_of("perfhost record -q -e faults:u -c 1 --call-graph auto -m 8M tree-optimised");
  output_of("perfhost store add profiles.db perf.data --label build=41 --label host=web-1");
  const std::string labels = "41;web-1;tree-optimised|";
  EXPECT_EQ(stored("^(.*);_start;.*;main;(tree::(?:left|right);.*)", "build host service"),
            (Counts{{labels + "tree::left;tree::touch", 300},
                    {labels + "tree::right;tree::relay;tree::touch", 100},
                    {labels + "tree::right;tree::poke", 50}}));
  EXPECT_EQ(stored("^([^;]*);", "process"), samples_by("comm"));
  output_of("rm profiles.db*; perfhost store add profiles.db --no-inline");
  EXPECT_EQ(stored(";main;(tree::right.*touch)"), (Counts{{"tree::right;tree::touch", 100}}));
}

TEST_F(StoreAdd, CountsAFileOnceEvenIfItsProgramHasGoneSince) {
  output_of("cp $(which tree-optimised) app; perfhost record -qN -e faults:u -c 1 ./app");
  output_of("perfhost store add profiles.db perf.data");
  const long samples = samples_in("profiles.db");
  EXPECT_EQ(stored("^(tree::touch)$")["tree::touch"], 400);
  EXPECT_THAT(run("rm app; perfhost store add profiles.db perf.data").err, HasSubstr("already"));
  output_of("cat perf.data | perfhost store add profiles.db -");
  EXPECT_EQ(samples_in("profiles.db"), samples);
  output_of("perfhost store add profiles.db perf.data --label build=42");
  EXPECT_EQ(samples_in("profiles.db"), 2 * samples);
}

TEST_F(StoreAdd, CutsIntoMinutesAndCountsCopiesOfAnUndatedFileOnce) {
  write_undated("perf.data");
  output_of("cp perf.data copy.data; touch -d '2 hours ago' copy.data");
  output_of("perfhost store add profiles.db perf.data copy.data");
  EXPECT_THAT(lines_of(query("SELECT time - (SELECT min(time) FROM windows), sum(samples) "
                             "FROM windows GROUP BY 1")),
              ElementsAre("0 2", "65 1", "190 1"));
  EXPECT_EQ(stored("^([^;]*);([^;]*);", "host service", true), (Counts{{"web-1|api", 20}}));
}

TEST_F(StoreAdd, KeepsWaitsWithTheirReasons) {
  output_of("perfhost record -q --off-cpu known-waits reasons; perfhost store add profiles.db");
  auto expected = samples_by("reason");
  EXPECT_GT(expected["sleep"], 0);
  auto found = stored("^blocked;([^;]*);", "state reason");
  found.merge(stored("^(runn[^;]*);", "state"));
  EXPECT_EQ(found, expected);
}

TEST_F(StoreAdd, RefusesWhatItCannotStore) {
  write_undated("perf.data");
  expect_failure("perfhost store add", "name a store");
  expect_failure("perfhost store add profiles.db absent.data", "absent.data");
  expect_failure("perfhost store add 'profiles.db?a=b'", "whole store");
  expect_failure("perfhost store add perf.data perf.data", "perf.data");
  write("empty.data", SyntheticRecording().file());
  expect_failure("perfhost store add profiles.db empty.data", "no samples");
  EXPECT_FALSE(std::filesystem::exists(folder / "profiles.db"));
  expect_failure("touch -d '90 days ago' perf.data; perfhost store add profiles.db",
                 "store retention");
  output_of("perfhost store retention profiles.db forever; perfhost store add profiles.db");
  EXPECT_EQ(samples_in("profiles.db"), 4);
}

}  // namespace
}  // namespace perfhost::test
