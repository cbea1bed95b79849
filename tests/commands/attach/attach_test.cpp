// Which processes -p finds, and when --duration ends.
#include <chrono>

#include "phases.hpp"
#include "support/postgres_server.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;

class Attach : public PhasesSandbox {
 protected:
  // A name that no other test's processes have, and that the kernel keeps whole.
  const std::string name = "n" + std::to_string(getpid());
  // As the command of a recording, it lets the program go on and waits for its next step.
  const std::string one_step = " -- sh -c 'echo >&7; read line <&8'\n";
};

TEST_F(Attach, ProfileTakesDescendantsAndRecordDoesWhenAsked) {
  output_of(
      start("phases child child child wait late 10 wait late 20 wait late 30 wait late 40 wait") +
      "perfhost profile -q -o all" + every_fault + "-p $started" + one_step +
      "perfhost profile -q -o none --no-descendants" + every_fault + "-p $started" + one_step +
      "perfhost record -q -o plain" + every_fault + "-p $started" + one_step +
      "perfhost record -q -o asked --descendants" + every_fault + "-p $started" + one_step);
  EXPECT_EQ(faults_in("late", "all.data"), 10);
  EXPECT_EQ(faults_in("late", "none.data"), 0);
  EXPECT_EQ(faults_in("late", "plain"), 0);
  EXPECT_EQ(faults_in("late", "asked"), 40);
  expect_failure("perfhost record --descendants true", "--descendants needs -p");
}

TEST_F(Attach, MissesNoChildAndCountsNoneTwiceWhileTheParentForks) {
  const auto children =
      output_of(start("phases breed 400 late 3") + "perfhost record -q --descendants" +
                every_fault + "-p $started -- sh -c \"kill -USR1 $started; cat <&8\"");
  EXPECT_EQ(faults_in("late"), 3 * std::stol(children));
}

TEST_F(Attach, LeavesOutItselfAmongTheDescendants) {
  output_of("perfhost record -q --descendants" + every_fault + "-p $$ -- phases late 5; true");
  for (const auto& [thread, samples] : samples_by("comm")) EXPECT_EQ(thread, "bash");
}

TEST_F(Attach, GoesOnWithoutAChildThatItMayNotSample) {
  const auto user = as_ordinary_user();
  if (user.empty()) GTEST_SKIP() << "needs an ordinary user who may record";
  // The shell leaves a child of root's behind, and becomes the user's program.
  const auto outcome = run("mkdir -m 777 own; cp $BUILD/tests/programs/phases own; cd own\n" +
                           start("sh -c 'sleep 300 & echo $! >sleeper; exec \"$@\"' - " + user +
                                 "./phases child wait late 10 wait") +
                           user + "perfhost record --descendants" + every_fault + "-p $started" +
                           one_step + "kill $(cat sleeper)");
  EXPECT_THAT(outcome.err, HasSubstr("may not sample: " + read("own/sleeper")));
  EXPECT_EQ(faults_in("late", "own/perf.data -f"), 10);
}

TEST_F(Attach, FindsTheBackendsOfAPostmaster) {
  const PostgresServer server([this](const std::string& command) { return output_of(command); });
  if (!server.is_running()) GTEST_SKIP() << "PostgreSQL is not installed";
  const auto backend = lines_of(
      start("psql -XAtq -h $PWD/server -U tester -c 'select pg_backend_pid()' -f - postgres") +
      R"sh(
      echo $REPLY
      perfhost profile -q -e cpu-clock -p $(head -1 server/data/postmaster.pid) -- sh -c \
          "echo 'select count(*) from generate_series(1, 500000);' >&7; read line <&8" >table)sh");
  EXPECT_GT(samples_by("tid")[backend.at(0)], 50);
}

TEST_F(Attach, TakesEveryProcessOfAName) {
  const auto long_name = name + "-with-a-long-name";
  const auto counts =
      run("cp $BUILD/tests/programs/phases " + long_name + "\n" +
          start("phases name " + name + " child wait early 7 wait early 70 wait") +
          "perfhost record -q -o short" + every_fault + "-p " + name + one_step +
          "perfhost stat -e faults:u -p " + name + one_step + "echo >&7; wait\n" +
          start("./" + long_name + " name other wait late 9 wait") + "perfhost record -q -o long" +
          every_fault + "-p " + long_name + one_step);
  EXPECT_EQ(faults_in("early", "short"), 7);
  EXPECT_THAT(counts.err, ContainsRegex("process id '[0-9]+,[0-9]+'"));
  EXPECT_THAT(counts.err, ContainsRegex(" 7[0-9] +faults"));
  EXPECT_EQ(faults_in("late", "long"), 9);
}

TEST_F(Attach, FindsAScriptByItsWholeName) {
  const auto script = name + "-a-long-script.sh";
  write(script, "#!/bin/sh\necho; read line; phases late 4; echo; read line\n");
  output_of("chmod +x " + script + "\n" + start("./" + script) + "perfhost record -q" +
            every_fault + "-p " + script + one_step + "! perfhost record -p " + script + "x true");
  EXPECT_EQ(faults_in("late"), 4);
}

TEST_F(Attach, ANameIsNeverItsOwnOrItsWrappers) {
  for (const std::string command : {"record", "profile", "stat", "top", "trace"}) {
    expect_failure("perfhost " + command + " -p " + name, "no process is named '" + name + "'");
  }
  expect_failure("cp $(type -P timeout) " + name + "; ./" + name + " 60 perfhost stat -p " + name,
                 "other than perfhost and what started it");
  expect_failure("perfhost stat -p 0", "expected a positive id");
}

TEST_F(Attach, DurationEndsTheMeasurementAndItsCommand) {
  for (const std::string command : {"record", "profile", "stat", "top --stdio"}) {
    const auto measure = "perfhost " + command + " -e cpu-clock --duration 300ms ";
    const auto begin = std::chrono::steady_clock::now();
    const auto launched = run(measure + "-- sh -c 'echo $$ >pid; exec sleep 200' >&2");
    EXPECT_GE(std::chrono::steady_clock::now() - begin, std::chrono::milliseconds(300)) << command;
    EXPECT_EQ(launched.status, 0) << command << launched.err;
    EXPECT_NE(run("test -s pid && kill -0 $(cat pid)").status, 0) << command;
    // A process that it did not start goes on.
    output_of("sleep 200 & " + measure + "-p $!; kill $!; wait $!; test $? = 143");
    EXPECT_LT(std::chrono::steady_clock::now() - begin, std::chrono::seconds(100)) << command;
    expect_failure(measure + "--duration soon true", "expected a time such as");
  }
  EXPECT_EQ(run("perfhost record --duration 100000d sh -c 'sleep 0.1; exit 3'").status, 3);
}

}  // namespace
}  // namespace perfhost::test
