// The locks of programs that measure their own waits.
#include <algorithm>

#include "lock_table.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Ge;
using ::testing::Le;
using ::testing::StartsWith;

struct Truth {
  std::string name;
  double count = 0;
  double total = 0;
  double longest = 0;
  double late = 0;

  // A waiter may lose its CPU between its clock and the kernel.
  auto near(double time) const { return AllOf(Ge(0.97 * time - late), Le(time)); }
};

class ProgramLocks : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    tracing = with_tracefs();
    if (tracing.empty()) GTEST_SKIP() << "needs root, for tracefs";
  }

  std::vector<LockRow> measure(const std::string& arguments) const {
    output_of(tracing + lock_contention + "--all-user --output table " + arguments + " >truth");
    return lock_rows(read("table"));
  }

  std::vector<Truth> truths() const {
    std::vector<Truth> all;
    std::istringstream lines(read("truth"));
    for (Truth each; lines >> each.name >> each.count >> each.total >> each.longest >> each.late;)
      all.push_back(each);
    return all;
  }

  static LockRow row_of(const std::vector<LockRow>& rows, const std::string& lock) {
    const auto row =
        std::ranges::find(rows, lock, [](const auto& each) { return each.at("lock"); });
    if (row == rows.end()) throw std::runtime_error("no row has " + lock);
    return *row;
  }

  static void expect_true(const LockRow& row, const Truth& truth) {
    EXPECT_EQ(row.number("contended"), truth.count) << truth.name;
    EXPECT_THAT(row.number("wait_total_ns"), truth.near(truth.total)) << truth.name;
    EXPECT_THAT(row.number("wait_max_ns"), truth.near(truth.longest)) << truth.name;
  }

  void expect_three_mutexes(const std::vector<LockRow>& rows) const {
    const auto all = truths();
    ASSERT_EQ(all.size(), 3);
    for (const auto& truth : all) expect_true(row_of(rows, truth.name), truth);
    EXPECT_EQ(rows.front().at("lock"), std::ranges::max(all, {}, &Truth::total).name);
    const auto ledger = row_of(rows, "ledger_lock");
    EXPECT_EQ(ledger.at("type"), "user-mutex");
    EXPECT_EQ(ledger.at("caller"), "take_ledger");
    EXPECT_EQ(ledger.at("holder"), "close_ledger");
    EXPECT_EQ(row_of(rows, all[2].name).at("holder"), "give_member");
  }

  std::string tracing;
  const std::string program = "$BUILD/tests/lock/contended ";
};

TEST_F(ProgramLocks, HaveTheirNamesTimesWaitersAndHolders) {
  expect_three_mutexes(measure("-v " + program));
  Lines stacks;
  for (const auto& row : lock_rows(read("table"), "stack"))
    stacks.push_back(row.at("name") + " " + row.at("role") + " " + row.at("stack"));
  EXPECT_THAT(stacks, Contains(AllOf(StartsWith("ledger_lock waiter take_ledger <- "),
                                     HasSubstr(" <- read_ledger <- "))));
  EXPECT_THAT(stacks, Contains(AllOf(StartsWith("ledger_lock holder close_ledger <- "),
                                     HasSubstr(" <- main"))));
  EXPECT_THAT(lines_of("ls"), ElementsAre("perf.data", "table", "truth"));
}

TEST_F(ProgramLocks, AreMeasuredInARunningProcess) {
  output_of(program + "mutexes gate >truth & until test -e gate; do sleep 0.01; done\n" + tracing +
            lock_contention + "--all-user --output table -p $! -- " +
            "sh -c 'rm gate; until test -s truth; do sleep 0.05; done'; wait");
  expect_three_mutexes(lock_rows(read("table")));
}

TEST_F(ProgramLocks, LeaveARecordingThatEveryViewTakes) {
  const auto rows = measure(program);
  EXPECT_EQ(output_of(lock_contention), read("table"));
  const auto total = row_of(rows, "ledger_lock").at("wait_total_ns");
  EXPECT_THAT(output_of("perfhost report --no-children -F period,sym --format csv"),
              AllOf(HasSubstr("lock-wait," + total + ","), HasSubstr("take_ledger"),
                    HasSubstr("close_ledger")));
  EXPECT_EQ(samples_by("symbol_daddr", "--no-children -g none").count("[.] ledger_lock+0x0"), 1);
  EXPECT_THAT(output_of("perfhost export --format folded --event lock-wait"),
              ::testing::ContainsRegex(";read_ledger;[^\n]*take_ledger " + total + "\n"));
  EXPECT_THAT(output_of("perfhost diff perf.data perf.data"), HasSubstr("take_ledger"));
  output_of("perfhost export -o page.html && perfhost export --format pprof -o waits.pb.gz");
  if (part_needs_perf()) {
    EXPECT_THAT(output_of("perf script -F event,period,ip,sym"),
                AllOf(HasSubstr("lock-holder"), HasSubstr("take_ledger")));
  }
}

TEST_F(ProgramLocks, AreNotCrowdedOutByIdleThreads) {
  output_of(tracing + "perfhost lock record -q " + program + ">truth");
  const auto locks = lock_rows(output_of(lock_contention + std::string("--all-user")));
  expect_three_mutexes(locks);
  for (const auto& row : locks) EXPECT_EQ(row.at("type"), "user-mutex");
  double idle = 0;
  for (const auto& row : lock_rows(output_of(lock_contention + std::string("-Y condvar"))))
    idle += row.number("wait_total_ns");
  EXPECT_GT(idle, 4 * locks.front().number("wait_total_ns"));
  EXPECT_THAT(output_of("perfhost lock contention"),
              AllOf(HasSubstr("# Left out: "), HasSubstr("close_ledger <- ")));

  for (const std::string filter : {"-L account", "-L account+0x18,absent"}) {
    const auto rows = lock_rows(output_of(lock_contention + filter));
    ASSERT_EQ(rows.size(), 1) << filter;
    expect_true(rows[0], truths()[1]);
  }
}

TEST_F(ProgramLocks, AreFoundWithoutAnyNames) {
  output_of(
      "c++ -std=c++20 -static -s -pthread -o bare $SOURCE/tests/commands/lock/programs/*.cpp");
  const auto rows = measure("./bare");
  const auto truth = truths().at(2);
  expect_true(row_of(rows, truth.name), truth);
  EXPECT_EQ(rows.front().number("contended"), 4);
}

TEST_F(ProgramLocks, ForReadersAndWritersAreOneRow) {
  const auto row = row_of(measure(program + "rwlock"), "index_lock");
  expect_true(row, truths().at(0));
  EXPECT_EQ(row.at("type"), "user-rwlock");
  EXPECT_EQ(lock_rows(output_of(lock_contention + std::string("-Y user-rwlock:W")))
                .at(0)
                .number("contended"),
            2);
}

TEST_F(ProgramLocks, ChargeASlowHolderForItsWholeQueue) {
  EXPECT_EQ(row_of(measure("-v " + program + "queue"), "queue_lock").number("contended"), 4);
  double slow = 0;
  for (const auto& row : lock_rows(read("table"), "stack")) {
    if (row.at("stack").starts_with("give_slowly")) slow += row.number("wait_ns");
  }
  EXPECT_GE(slow, 4 * 200e6);
}

TEST_F(ProgramLocks, ThatAreSharedHaveAHolderInAnotherProcess) {
  const auto row = measure(program + "shared").at(0);
  expect_true(row, truths().at(0));
  EXPECT_NE(row.at("holder"), "");
  EXPECT_EQ(output_of(lock_contention), read("table"));
}

TEST_F(ProgramLocks, OfRustHaveTheirNames) {
  // rustup finds its compilers by the real home.
  const std::string rustc = "HOME=$(getent passwd $UID | cut -d: -f6) rustc ";
  if (run(rustc + "--version").status != 0) GTEST_SKIP() << "rustc is not installed";
  output_of(rustc + "--edition 2021 -g $SOURCE/tests/commands/lock/programs/contended.rs");
  const auto rows = measure("-L LEDGER,INDEX ./contended");
  ASSERT_EQ(rows.size(), 2);
  const auto ledger = row_of(rows, "contended::LEDGER");
  EXPECT_EQ(ledger.at("caller"), "contended::read_ledger");
  EXPECT_THAT(ledger.at("holder"), StartsWith("contended::hold"));
  EXPECT_GE(ledger.number("wait_total_ns"), 50e6);
  EXPECT_GE(row_of(rows, "contended::INDEX").number("wait_total_ns"), 100e6);
}

TEST_F(ProgramLocks, OfPythonHaveItsFunctionsAsCallers) {
  write("lock.py", R"(
import threading, time
lock = threading.Lock()
def waiter():
    with lock: pass
def holder():
    with lock:
        thread = threading.Thread(target=waiter)
        thread.start()
        time.sleep(0.5)
holder()
)");
  const auto row = measure("-Y futex -S waiter /usr/bin/python3 lock.py").at(0);
  EXPECT_EQ(row.at("caller"), "waiter");
  EXPECT_EQ(row.at("holder"), "holder");
  EXPECT_EQ(output_of(lock_contention + std::string("-Y futex")), read("table"));
  EXPECT_THAT(output_of("perfhost export --format folded --event lock-wait"),
              HasSubstr(";Thread.run;waiter "));
}

TEST_F(ProgramLocks, ComeWithOneWarningIfSamplesWereLost) {
  // A buffer of one page has no room for a copy of a stack.
  const auto outcome = run(tracing + "perfhost lock contention -m 1 " + program + "queue");
  EXPECT_EQ(outcome.status, 0);
  const std::string warning = "samples were lost";
  EXPECT_THAT(outcome.err, HasSubstr(warning));
  EXPECT_EQ(outcome.err.find(warning), outcome.err.rfind(warning));
}

TEST_F(ProgramLocks, AreShownForACommandThatFails) {
  const auto outcome = run(tracing + "perfhost lock contention --all-user sh -c 'exit 3'");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, HasSubstr("No thread waited for a lock"));
  EXPECT_EQ(run(tracing + "perfhost lock contention ./absent").status, 127);
  EXPECT_THAT(lines_of("ls"), ElementsAre("perf.data"));
}

}  // namespace
}  // namespace perfhost::test
