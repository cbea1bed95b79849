// Selections from a store whose arithmetic can be done by hand.
#include <ctime>

#include "support/clickhouse_cluster.hpp"
#include "support/sandbox.hpp"
#include "support/small_fleet.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;

class Selection : public Sandbox {
 protected:
  Selection() { write("windows", small_fleet()); }
  void SetUp() override { output_of(write_windows(store)); }

  std::string input(const std::string& selection) const {
    return "-i '" + store + "?" + selection + "'";
  }
  Counts by(const std::string& keys, const std::string& selection = "") const {
    return samples_by(keys, input(selection));
  }
  void expect_refusal(const std::string& selection, const std::string& message) const {
    expect_failure("perfhost report " + input(selection), message);
  }

  void check_labels_and_times() const {
    EXPECT_EQ(by("host"), (Counts{{"web1", 150}, {"web2", 200}, {"web3", 100}}));
    EXPECT_EQ(by("service,symbol"), (Counts{{"api|[.] parse", 180},
                                            {"api|[.] reply", 120},
                                            {"api|[.] compress", 100},
                                            {"db|[.] scan", 50}}));
    EXPECT_EQ(by("region"), (Counts{{"eu", 300}, {"us", 100}, {"-", 50}}));
    EXPECT_EQ(by("comm", "host=web1"), (Counts{{"server", 100}, {"postgres", 50}}));
    EXPECT_EQ(by("host", "service=api&host=web1&host=web3&build=42"),
              (Counts{{"web1", 50}, {"web3", 50}}));
    EXPECT_EQ(by("service", "region!=eu"), (Counts{{"api", 100}, {"db", 50}}));
    EXPECT_EQ(by("service", "region="), (Counts{{"db", 50}}));
    EXPECT_EQ(by("host", "since=2026-03-14T09:07&until=2026-03-14T09:08:00Z&service=api"),
              (Counts{{"web1", 10}, {"web2", 110}, {"web3", 10}}));
    expect_refusal("service=apii", "unknown service 'apii'. Did you mean: api?");
  }

  std::string store = "profiles.db";
};

TEST_F(Selection, ChoosesByLabelsAndTimesAndSortsByLabels) { check_labels_and_times(); }

TEST_F(Selection, TakesABareStoreAndAFileWithAQuestionMark) {
  const Counts all = {{"api", 400}, {"db", 50}};
  EXPECT_EQ(samples_by("service", "-i profiles.db"), all);
  write("profiles.db?service=db", "main;other 7\n");
  EXPECT_EQ(by("symbol", "service=db"), (Counts{{"[.] other", 7}}));
  output_of("mv profiles.db 'why?.db'");
  EXPECT_EQ(samples_by("service", "-i 'why?.db'"), all);
  EXPECT_EQ(samples_by("service", "-i 'why?.db?service=db'"), (Counts{{"db", 50}}));
}

TEST_F(Selection, ReadsEachFormOfATime) {
  for (const std::string since : {"2026-03-14T09:08", "2026-03-14 09:07:01", "@1773479280",
                                  "2026-03-14T11:08+02:00", "2026-03-14T01:08:00-08:00"})
    EXPECT_EQ(by("service", "service=db&since=" + since), (Counts{{"db", 10}})) << since;
  EXPECT_EQ(by("service", "service=db&since=2026-03-14&until=2026-03-15"), (Counts{{"db", 50}}));

  const long now = std::time(nullptr);
  write("windows", fmt::format("{} service=x 1 old\n{} service=x 2 new\n", now - 7200, now - 600));
  store = "recent.db";
  output_of(write_windows(store));
  EXPECT_EQ(by("symbol", "since=1h&until=now"), (Counts{{"[.] new", 2}}));
  EXPECT_EQ(by("symbol", "since=1d&until=60m"), (Counts{{"[.] old", 1}}));
}

TEST_F(Selection, KeepsWindowsApartOnlyForAKeyOrAFilterOnTime) {
  EXPECT_EQ(
      samples_by("time", input("host=web2&build=42") + " --time-quantum 2m"),
      (Counts{{"1773479040.000000", 10}, {"1773479160.000000", 120}, {"1773479280.000000", 20}}));
  EXPECT_EQ(samples_by("host", input("service=api") + " --time 1773479220,1773479230"),
            (Counts{{"web1", 10}, {"web2", 110}, {"web3", 10}}));
  EXPECT_THAT(lines_of("perfhost script -G -F time,period " + input("service=db")),
              AllOf(::testing::SizeIs(10), ::testing::Contains("1773478860.000000: 5000000")));
}

TEST_F(Selection, ReachesALabelThatHasTheNameOfAKey) {
  EXPECT_EQ(by("label.cpu"), (Counts{{"arm", 50}, {"-", 400}}));
  EXPECT_THAT(lines_of("perfhost report -q -g none --no-children -s label " + input("service=db")),
              ElementsAre("100.00% arm web1 postgres db"));
  expect_failure("perfhost report -s regoin " + input(""), "Did you mean: region");
}

TEST_F(Selection, KeepsAValueAsText) {
  write("windows", "1773478800 host=a&b%'\033[31m 3 main\n1773478800 host=c 4 main\n");
  store = "odd.db";
  output_of(write_windows(store));
  EXPECT_EQ(by("host", "host=a%26b%25%27%1b[31m"), (Counts{{"a&b%'?[31m", 3}}));
}

TEST_F(Selection, SaysWhyNothingMatches) {
  expect_refusal("servce=api", "unknown label 'servce'. Did you mean: service?");
  expect_refusal("servce!=api", "unknown label 'servce'");
  expect_refusal("service=mail", "unknown service 'mail'. Known: api, db");
  expect_refusal("service=db&host=web2", "none has all of these labels at once");
  expect_refusal("build=41&since=2026-03-14T09:05",
                 "no window starts at or after 2026-03-14T09:05:00Z, and those with these labels "
                 "are from 2026-03-14T09:00:00Z to 2026-03-14T09:05:00Z");
  EXPECT_THAT(run("perfhost report " + input("host=web1&host=wbe2")).err,
              HasSubstr("unknown host 'wbe2'. Did you mean: web2?"));
  expect_failure("perfhost store create empty.db && perfhost report -i empty.db", "it is empty");
}

TEST_F(Selection, RefusesWhatIsMistyped) {
  for (const std::string time : {"yesterday", "5", "2026-02-30", "2026-03-14T25:00", "@x", ""})
    expect_refusal("since=" + time, "'" + time + "' is no time for since");
  expect_refusal("until=1969-01-01", "is not between 1970 and 2106");
  expect_refusal("since=1h&until=2h", "no later than it starts");
  expect_refusal("since=1h&since=2h", "takes one since=TIME");
  expect_refusal("api", "'api' in the selection is not NAME=VALUE");
  expect_refusal("load=50%", "write %25");
  expect_failure("perfhost report -i 'missing.db?service=api'", "cannot open missing.db: No such");
  expect_failure("perfhost report -i 'windows?service=api'", "windows is no store");
  expect_failure("perfhost evlist " + input("service=api"), "needs a recording, and not a store");
  EXPECT_NE(run("test -e missing.db").status, 0);
}

TEST_F(Selection, RepeatsNoPartOfAPassword) {
  for (const std::string command : {"report -i", "export -o a.html -i", "diff profiles.db"}) {
    const auto outcome = run("perfhost " + command + " 'nostore://me:open?sesame@db/x?host=a'");
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, AllOf(Not(HasSubstr(":open")), Not(HasSubstr("sesame")))) << command;
  }
}

TEST_F(Selection, IsComparedAndExported) {
  EXPECT_THAT(
      lines_of("perfhost diff -s symbol 'profiles.db?build=41&host=web1' "
               "'profiles.db?build=42&host=web1'"),
      ::testing::UnorderedElementsAre("40.00% +40.00% [.] parse", "60.00% -40.00% [.] reply"));
  EXPECT_THAT(lines_of("perfhost diff -s host 'profiles.db?build=41' 'profiles.db?build=42'"),
              ::testing::Contains("33.33% +26.67% web2"));
  EXPECT_THAT(lines_of("perfhost export --format folded " + input("host=web3")),
              ElementsAre(HasSubstr("main;serve;parse 60"), HasSubstr("main;serve;reply;copy")));
  expect_failure("perfhost export --format folded -o profiles.db " + input("host=web3"),
                 "would replace");
}

TEST_F(Selection, OpensInPython) {
  write("a.py", R"(
selection = perfhost.open("profiles.db?service=api")
table = selection.table("host")
print(sorted(zip(table["host"], table["samples"])))
print(sum(each.period for each in selection.samples() if each.stack[0].inlined))
)");
  EXPECT_THAT(
      lines_of("PYTHONPATH=$(echo $BUILD/lib/python3*/dist-packages) $PRELOAD " PYTHON_PROGRAM
               " -B -c 'import perfhost; exec(open(\"a.py\").read())'"),
      ElementsAre("[('web1', 100), ('web2', 200), ('web3', 100)]", "120000000"));
}

class SelectionInClickHouse : public Selection {
 protected:
  void SetUp() override {
    if (!ClickHouseCluster::is_installed()) GTEST_SKIP() << ClickHouseCluster::absence;
    store = cluster.emplace(folder).url();
    output_of(cluster->create_command() + " && " + write_windows(store));
  }

  std::optional<ClickHouseCluster> cluster;
};

TEST_F(SelectionInClickHouse, GivesTheSameFiguresOrAnError) {
  check_labels_and_times();
  write("a.py", "print(sum(perfhost.open('" + store + "?host=web3').table('host')['samples']))");
  EXPECT_EQ(
      output_of("PYTHONPATH=$(echo $BUILD/lib/python3*/dist-packages) $PRELOAD " PYTHON_PROGRAM
                " -B -c 'import perfhost; exec(open(\"a.py\").read())'"),
      "100\n");
  output_of("perfhost export -o all.html " + input(""));
  cluster->kill(1);
  const auto outcome = run("perfhost report " + input("service=api"));
  EXPECT_NE(outcome.status, 0);
  EXPECT_EQ(outcome.out, "");
}

}  // namespace
}  // namespace perfhost::test
