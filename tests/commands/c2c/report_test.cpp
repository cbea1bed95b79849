#include <cstdlib>

#include "access_recording.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using Made = AccessRecording;

class C2cReport : public Sandbox {
 protected:
  C2cReport() { write("kallsyms", Made::kallsyms); }

  Lines report(const std::string& options = "") const {
    write("perf.data", recording.bytes());
    return lines_of("perfhost c2c report --kallsyms kallsyms " + options);
  }

  // Of one table, the cells of some columns, joined by blanks.
  Lines cells(const std::string& table, const std::string& columns,
              const std::string& options = "") const {
    report(options + " --format csv >all.csv");
    write("cut.py",
          "import csv, sys\nfor row in csv.reader(open('all.csv')):\n"
          "  if row[0] == 'table': names = row\n"
          "  elif row[0] == sys.argv[1]: print(*(row[names.index(n)] for n in sys.argv[2:]))\n");
    return lines_of("python3 cut.py " + table + " " + columns);
  }

  // perf has some lines more, which count nothing that matters.
  void expect_totals_of_perf(const std::string& file) const {
    const auto totals = [&](const std::string& tool) {
      return lines_of(tool + " c2c report --stats -i " + file +
                      " | grep ': *[-0-9]' | grep -v 'Page Map' | sed s/-*nan/0.0/");
    };
    const auto theirs = totals("perf");
    EXPECT_GE(theirs.size(), 40);
    EXPECT_THAT(totals("perfhost"), IsSupersetOf(theirs));
  }

  Made recording;
};

TEST_F(C2cReport, RanksLinesAndSplitsThemByOffset) {
  const std::string in_kernel = " [kernel.kallsyms] 0xffffffff81000";
  recording.add_queue();
  EXPECT_THAT(report(),
              IsSupersetOf(Lines{
                  "Load Local HITM : 6", "Load Remote HITM : 4", "Total Shared Cache Lines : 2",
                  "0 80.00% 6 2 13 9 0xffffffff81005000 0-1 2 3 0-2 0-1 head, tail",
                  "1 20.00% 0 2 2 0 0xffffffff81005040 0 1 3 1 lock",
                  "0x0 head 100.00% 6 2 12 0 100 300 5 1-2 0-1 consume" + in_kernel + "210",
                  "0x8 tail 0.00% 0 0 0 9 - - - 0 0 produce" + in_kernel + "110"}));
  EXPECT_THAT(cells("offsets", "line offset variable local_hitm remote_hitm stores locked"),
              ElementsAre("0 0 head 6 2 0 0", "0 8 tail 0 0 9 0", "1 0 lock 0 2 0 2"));
  EXPECT_THAT(cells("totals", "scope samples stores", "--stats"),
              ElementsAre("all 31 16", "shared lines 24 9"));
  EXPECT_THAT(report("--stats"), Not(Contains(HasSubstr("consume"))));
  EXPECT_EQ(report("-i - <perf.data"), report());
}

TEST_F(C2cReport, OptionsChooseTheLines) {
  recording.add_queue();
  EXPECT_THAT(cells("lines", "share data", "-d lcl"), ElementsAre("100.0000 head, tail"));
  EXPECT_THAT(cells("lines", "share data", "--display rmt"),
              ElementsAre("50.0000 head, tail", "50.0000 lock"));
  EXPECT_THAT(cells("lines", "data", "--show-all"), ElementsAre("head, tail", "lock", "rest"));
  EXPECT_THAT(cells("offsets", "variable", "--show-all"), Contains("tail+0x8"));
  EXPECT_THAT(cells("lines", "data", "--double-cl"), ElementsAre("head, tail, lock"));
  EXPECT_THAT(cells("lines", "data", "--line-size 8"), ElementsAre("head", "lock"));
  EXPECT_THAT(cells("lines", "data", "-C 3"), ElementsAre("lock"));
  recording.add(2000, {source::local_hitm, Made::head});
  EXPECT_THAT(cells("lines", "data"), ElementsAre("head, tail"));
  recording = Made(false, "ppc64le");
  recording.add_queue();
  EXPECT_THAT(cells("lines", "data"), ElementsAre("head, tail, lock"));
}

TEST_F(C2cReport, OptionsChooseTheRows) {
  recording.add_queue();
  EXPECT_THAT(cells("offsets", "variable pid tid loads", "-c tid"),
              ElementsAre("head 5 6 10", "head 5 7 2", "tail 5 5 0", "lock 5 5 2"));
  EXPECT_THAT(cells("offsets", "cpus dso", "--coalesce cpu,dso").at(1), "2 [kernel.kallsyms]");
  EXPECT_EQ(cells("offsets", "nodes", "-N").at(0), "0{1 75.0% n/a} 1{1 25.0% n/a}");
  EXPECT_EQ(cells("offsets", "nodes", "-NN").at(0), "0{1} 1{2}");
  EXPECT_THAT(report(), Contains(HasSubstr(" a_function_whose_name_is_much... ")));
  EXPECT_THAT(report("--full-symbols"), Contains(HasSubstr("too_long_to_show")));
}

TEST_F(C2cReport, ShowsTheCallersOfEachRow) {
  recording = Made(true);
  recording.add_queue();
  EXPECT_THAT(report("-g folded,0,caller,count"),
              IsSupersetOf({"12 main;consume", "9 main;produce"}));
  EXPECT_THAT(report(), Contains(HasSubstr("main")));
  EXPECT_THAT(report("-g none"), Not(Contains(HasSubstr("main"))));
  EXPECT_THAT(report("--format json -g graph,0,callee,count"),
              Contains(::testing::ContainsRegex(
                  "\"variable\": \"lock\".*\"symbol\": \"main\", \"samples\": 2")));
  expect_failure("perfhost c2c report -g --format csv", "cannot show call chains");
}

TEST_F(C2cReport, RanksByPeerSnoopsOnArm) {
  recording = Made(false, "aarch64");
  recording.add(3, {source::local_peer, Made::head, Made::in_consume, 1, 80});
  recording.add(1, {source::remote_peer, Made::head + 64, Made::in_consume, 2, 500});
  EXPECT_THAT(cells("offsets", "variable local_peer remote_peer local_cycles remote_cycles"),
              ElementsAre("head 3 0 80", "lock 0 1 500"));
  EXPECT_THAT(output_of("perfhost c2c report"), HasSubstr("share of 4 peer snoops"));
  EXPECT_THAT(cells("lines", "line", "-d tot"), IsEmpty());
  EXPECT_THAT(run("perfhost c2c report -d tot").err, HasSubstr("--show-all"));
}

TEST_F(C2cReport, ALoadIsCountedInOnePlace) {
  const auto places = [&](std::uint64_t bits) {
    recording = Made();
    recording.add(1, {source::load | bits, Made::head});
    return cells("totals", "llc_hits local_hitm remote_hitm remote_hits remote_dram", "--stats")
        .at(0);
  };
  constexpr auto hitm = PERF_MEM_S(SNOOP, HITM);
  constexpr auto any_cache = PERF_MEM_S(LVLNUM, ANY_CACHE);
  constexpr auto remote = PERF_MEM_S(REMOTE, REMOTE);
  // Skylake, which has only numbers for remote levels.
  EXPECT_EQ(places(any_cache | remote | hitm), "0 0 1 0 0");
  EXPECT_EQ(places(any_cache | remote | PERF_MEM_S(SNOOPX, FWD)), "0 0 0 1 0");
  EXPECT_EQ(places(PERF_MEM_S(LVLNUM, RAM) | remote), "0 0 0 0 1");
  // Zen, and POWER10, for another core of the node.
  EXPECT_EQ(places(PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVL, REM_CCE1) | any_cache | hitm),
            "0 1 0 0 0");
  EXPECT_EQ(places(PERF_MEM_S(LVL, L2) | remote | PERF_MEM_S(HOPS, 0) | hitm), "0 1 0 0 0");
  EXPECT_EQ(places(PERF_MEM_S(LVLNUM, L3)), "1 0 0 0 0");
}

TEST_F(C2cReport, ALineIsTheMemoryAndNotItsAddress) {
  // One process reads what the other writes. The result is the loads and stores of each line.
  const auto lines = [&](const std::string& path, std::uint64_t second_start,
                         std::uint64_t first_physical, std::uint64_t second_physical) {
    recording = Made();
    recording.map(5, 0x10000, path);
    recording.map(9, second_start, path);
    recording.add(2, {source::local_hitm, 0x10040, 0x10, 0, 0, 5, 5, first_physical});
    recording.add(3, {source::store, second_start + 0x40, 0x10, 1, 0, 9, 9, second_physical});
    return cells("lines", "loads stores");
  };
  const Lines joined = {"2 3"};
  const Lines apart = {"2 0"};
  EXPECT_EQ(lines("/dev/shm/queue", 0x30000, 0, 0), joined);
  EXPECT_EQ(lines("/dev/shm/queue", 0x30000, 0x7040, 0x7040), joined);
  EXPECT_EQ(lines("/srv/private-copy", 0x10000, 0x7040, 0x8040), apart);
  EXPECT_EQ(lines("//anon", 0x10000, 0, 0), apart);
  EXPECT_EQ(lines("[heap]", 0x10000, 0, 0), apart);
  EXPECT_EQ(lines("/lib/libc.so.6", 0x10000, 0, 0), apart);
  EXPECT_EQ(lines("/dev/zero (deleted)", 0x10000, 0, 0), joined);
  EXPECT_EQ(lines("/dev/zero (deleted)", 0x30000, 0, 0), apart);
  EXPECT_EQ(lines("/SYSV0052e2c1 (deleted)", 0x30000, 0x7040, 0x7040), joined);
}

TEST_F(C2cReport, CountsAsPerfDoes) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  recording.add_queue();
  for (int count = 1;
       const std::uint64_t level :
       {PERF_MEM_LVL_LFB, PERF_MEM_LVL_L2, PERF_MEM_LVL_L3, PERF_MEM_LVL_LOC_RAM,
        PERF_MEM_LVL_REM_RAM1, PERF_MEM_LVL_REM_CCE2, PERF_MEM_LVL_IO, PERF_MEM_LVL_UNC}) {
    recording.add(
        ++count, {source::load | level << PERF_MEM_LVL_SHIFT | PERF_MEM_S(SNOOP, HIT), Made::head});
  }
  recording.add(2, {source::local_peer | PERF_MEM_S(BLK, DATA), Made::head});
  recording.add(3,
                {PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVL, MISS), Made::head});
  recording.add(4,
                {PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, MISS), Made::head});
  recording.add(5, {PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, NA), Made::head});
  recording.add(6, {PERF_MEM_S(OP, NA), Made::head + 512});
  recording.add(7, {source::l1, 0});
  write("pipe", recording.bytes());
  output_of("perfhost inject -i pipe -o perf.data");
  expect_totals_of_perf("perf.data");
}

TEST_F(C2cReport, OfRealLoadsCountsAsPerfDoes) {
  const char* corpus = std::getenv("PERFHOST_CORPUS");
  if (corpus == nullptr || !has_perf()) GTEST_SKIP() << "this needs PERFHOST_CORPUS and perf";
  std::filesystem::copy_file(
      std::filesystem::path(corpus) / "perf_data_converter/perf.data.weight_struct",
      folder / "real");
  expect_totals_of_perf("real");
  const std::string addresses =
      " c2c report --stdio --no-source --show-all -i real"
      " | grep 0.00% | grep -o '0x[0-9a-f]*[048c]0 ' | sort -u";
  EXPECT_THAT(lines_of("perfhost" + addresses), IsSupersetOf(lines_of("perf" + addresses)));
}

TEST_F(C2cReport, RefusesWhatMakesNoSense) {
  recording.add_queue();
  report();
  expect_failure("perfhost c2c", "needs one of record and report");
  expect_failure("perfhost c2c report -d pear", "peer");
  expect_failure("perfhost c2c report -c pidd", "pid");
  expect_failure("perfhost c2c report --line-size 48", "power of two");
  expect_failure("perfhost c2c report -g", "no call stacks");
  expect_failure("perfhost c2c report --tui", "cannot open the browser");
  expect_failure("perfhost c2c report --tui --stats", "cannot be combined");
  CustomRecording plain;
  plain.event("cycles", {});
  write("perf.data", plain.bytes());
  expect_failure("perfhost c2c report", "perfhost c2c record");
}

}  // namespace
}  // namespace perfhost::test
