#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include "stored.hpp"

namespace perfhost::test {

// An agent in the background, which samples a shell that runs what it is given.
class RunningAgent : public StoreSandbox {
 protected:
  void SetUp() override {
    StoreSandbox::SetUp();
    if (IsSkipped()) return;
    if (geteuid() != 0) GTEST_SKIP() << "needs root, for buffers that lose nothing";
    if (run("perfhost stat -e mem:0x1000:w:u true").status != 0)
      GTEST_SKIP() << "needs breakpoints";
    output_of("mkfifo jobs");
    start_in_background("worker", "bash -c 'while read -r job; do eval \"$job\"; done <>jobs'");
  }

  void TearDown() override {
    for (const auto& name : started_) end(name, "KILL");
  }

  // Its pid, its output and at last its status go to files of that name.
  void start_in_background(const std::string& name, const std::string& command) {
    started_.insert(started_.begin(), name);
    output_of(fmt::format(
        "rm -f {0}.pid {0}.status {0}.log; ({1} >{0}.log 2>&1 & echo $! >{0}.pid; wait $!; echo $? "
        ">{0}.ended; mv {0}.ended {0}.status) >/dev/null 2>&1 &",
        name, command));
    await("test -s " + name + ".pid");
  }

  int end(const std::string& name, const std::string& signal) const {
    run(fmt::format("test -e {0}.status || kill -{1} $(cat {0}.pid)", name, signal));
    await("test -e " + name + ".status");
    return std::stoi(read(name + ".status"));
  }

  void await(const std::string& condition) const {
    const auto outcome =
        run("until " + condition + "; do test $SECONDS -lt 120 || exit 1; sleep 0.05; done");
    ASSERT_EQ(outcome.status, 0) << condition << "\n" << log();
  }
  void await_log(const std::string& text) const { await("grep -q '" + text + "' agent.log"); }
  std::string log() const { return read("agent.log"); }

  void start_agent(const std::string& options, const std::string& prefix = "") {
    const auto target = options.find("-G ") == options.npos ? " -p $(cat worker.pid) " : " ";
    start_in_background("agent", prefix + "perfhost agent --store " + store +
                                     " --spool spool -m 32M" + target + options);
    await("grep -q Sampling agent.log || test -e agent.status");
    ASSERT_THAT(log(), HasSubstr("Sampling"));
  }
  int stop_agent() const { return end("agent", "TERM"); }

  // Has the shell run it, and waits for that.
  void work(const std::string& commands) const {
    write("job", commands);
    output_of("rm -f done; echo '. ./job; : >done' >jobs");
    await("test -e done");
  }

  // With these options, `count(N)` gives exactly N samples, and nothing else gives any.
  static constexpr auto counting =
      "--window 1s -c 1 -e mem:0x$(nm $(which known-counts) | sed -n 's/ B watched//p'):w:u ";
  void count(int samples) const { work(fmt::format("known-counts writes {}", samples)); }

  // The names of the spool's files end in their numbers of samples.
  void await_spooled(int samples) const {
    await(fmt::format(
        "test $(ls spool | awk -F- '/window$/ {{ n += $3 }} END {{ print n + 0 }}') = {}",
        samples));
  }
  void await_stored(int samples) const {
    await(fmt::format("test \"$({})\" = {}", count_in(store), samples));
  }
  // As the log tells of them, window by window.
  long dropped_samples() const {
    return std::stol(output_of(
        "sed -n 's/.*dropped the window of .*, with \\([0-9]*\\) sample.*/\\1/p' agent.log | "
        "awk '{ n += $1 } END { print n + 0 }'"));
  }

  std::string store = "profiles.db";

 private:
  Lines started_;
};

}  // namespace perfhost::test
