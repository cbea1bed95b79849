#include "scripting.hpp"

namespace perfhost::test {
namespace {

class Dlfilter : public Scripting {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists("/usr/include/perf/perf_dlfilter.h"))
      GTEST_SKIP() << "perf's header is not installed";
    output_of("cc -shared -fPIC -o probing.so $SOURCE/tests/commands/scripting/probing_filter.c");
  }
};

TEST_F(Dlfilter, SeesTheMappingsOfItsTimeAndPrintsInTurn) {
  EXPECT_THAT(lines_of("perfhost script -F period --dlfilter probing.so"),
              ElementsAre("cpu-clock first 10 inner+4 inner 4 -+0 /no/such/one 2020", "3",
                          "cpu-clock first 20 -+0 /no/such/one 2010 -+0 /no/such/one 2020", "5",
                          "cpu-clock second 40 inner+4 inner 4 -+0 /no/such/two 20", "seen 3"));
}

TEST_F(Dlfilter, OnlyTheEarlyFunctionSeesWhatOptionsReject) {
  EXPECT_THAT(lines_of("perfhost script -F period --cpu 1 --dlfilter ./probing.so"),
              ElementsAre(HasSubstr("first 20"), "5", "seen 3"));
}

TEST_F(Dlfilter, FiltersForAScript) {
  write("a.py", "def process_event(event): print('kept', event['sample']['period'])\n");
  EXPECT_THAT(lines_of("perfhost script --dlfilter probing.so -s a.py | grep kept"),
              ElementsAre("kept 3", "kept 5"));
}

TEST_F(Dlfilter, AnOlderOneGetsNoMoreThanItKnows) {
  output_of("cc -shared -fPIC -o old.so $SOURCE/tests/commands/scripting/old_filter.c");
  EXPECT_THAT(lines_of("perfhost script -F period --dlfilter old.so"), ElementsAre("3", "4"));
}

TEST_F(Dlfilter, IsToldWhatPerfTellsIt) {
  output_of("cc -g -static -nostdlib -e begin -o tiny $SOURCE/tests/commands/scripting/tiny.c");
  if (!has_perf() || run("perfhost record -e faults:u -c 1 -g ./tiny").status != 0)
    GTEST_SKIP() << "needs perf and its events";
  const std::string options =
      " script -G -F period --full-source-path --dlfilter ./probing.so | grep touch_pages | cut "
      "-d' ' -f-6,10-";
  const auto theirs = lines_of("perf" + options);
  EXPECT_EQ(lines_of("perfhost" + options), theirs);
  EXPECT_THAT(theirs, ::testing::Contains(HasSubstr("tiny.c:7 1 0 -1")));
}

TEST_F(Dlfilter, FailuresAreNamed) {
  expect_failure("perfhost script --dlfilter probing.so --dlarg fail",
                 "filter_event_early returned -5");
  expect_failure("perfhost script --dlfilter missing.so", "cannot load the dlfilter: missing.so");
  expect_failure("perfhost script --dlfilter libm.so.6", "is no dlfilter");
  expect_failure("perfhost script --dlarg x", "--dlarg needs --dlfilter");
}

TEST_F(Dlfilter, InstalledOnesAreListedAndFoundByName) {
  output_of("mkdir -p own/dlfilters && cp probing.so own/dlfilters/installed.so");
  const auto listed = lines_of("PERF_EXEC_PATH=own perfhost script --list-dlfilters");
  EXPECT_THAT(listed, ::testing::Contains("installed.so Says what it sees"));
  EXPECT_THAT(listed, Not(::testing::Contains(HasSubstr("probing.so"))));
  EXPECT_THAT(output_of("PERF_EXEC_PATH=own perfhost script --dlfilter installed.so"),
              HasSubstr("seen 3"));
}

}  // namespace
}  // namespace perfhost::test
