// ftrace leaves tracefs as it found it, and other users of it alone.
#include <unistd.h>

#include "simulated_tracefs.hpp"

namespace perfhost::test {
namespace {

using Leaving = SimulatedTracefs;

constexpr auto find_guardian =
    "until guardian=$(grep -ls \"(ftrace-guardian) . $tracer \" /proc/[0-9]*/stat | cut -d/ -f3)\n"
    "  test \"$guardian\"; do kill -0 $tracer || exit; sleep 0.01; done\n";
constexpr auto await_guardian =
    "\nwhile grep -qs ') [^Z]' /proc/$guardian/stat; do sleep 0.01; done";

TEST_F(Leaving, AfterAnySignalToItOrItsGroup) {
  for (const std::string signal : {"INT", "TERM", "HUP", "KILL", "SEGV"}) {
    for (const std::string group : {"", "-"}) {
      SCOPED_TRACE(signal + group);
      auto script = "ulimit -c 0; " + started("-G a -m 1M --graph-opts depth=2") + find_guardian +
                    "grep -q function_graph tracing/current_tracer && test $guardian || exit\n";
      script.append("kill -").append(signal).append(" -- ").append(group).append("$tracer");
      output_of(script + await_guardian);
      expect_untouched();
    }
  }
}

TEST_F(Leaving, WhenItsOutputFails) {
  expect_failure(ftrace + "-G a true >/dev/full", "No space left");
  expect_untouched();
}

TEST_F(Leaving, TheNextRunCleansUpIfTheGuardianWasKilledToo) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  const auto kill_both = started("-G a") + find_guardian +
                         "kill -KILL $guardian $tracer; wait $tracer" + await_guardian;
  output_of(kill_both);
  EXPECT_EQ(read("tracing/current_tracer"), "function_graph\n");
  output_of(ftrace + "true");
  expect_untouched();

  output_of(kill_both);
  write("tracing/current_tracer", "wakeup\n");
  expect_failure(ftrace + "true", "current_tracer has wakeup");
  EXPECT_EQ(read("tracing/set_graph_function"), "a\n");
}

TEST_F(Leaving, OtherUsersAlone) {
  for (const auto& [file, content] :
       std::map<std::string, std::string>{{"current_tracer", "function"},
                                          {"set_event", "sched:sched_switch"},
                                          {"per_cpu/cpu0/stats", "entries: 12"},
                                          {"set_ftrace_filter", "schedule"},
                                          {"set_ftrace_pid", "12"},
                                          {"set_graph_notrace", "schedule"},
                                          {"instances/theirs/current_tracer", "function_graph"}}) {
    SCOPED_TRACE(file);
    output_of("rm -rf idle; cp -r before idle");
    write("tracing/" + file, content + "\n");
    write("before/" + file, content + "\n");
    expect_failure(ftrace + "-G a true", "would disturb another user of tracefs");
    expect_untouched();
    output_of("rm -r before tracing; cp -r idle before; cp -r idle tracing");
  }
}

TEST_F(Leaving, AnotherRunAlone) {
  const auto outcome = run(started("-G a") + ftrace +
                           "-G b true; cat tracing/set_graph_function; kill $tracer; wait $tracer");
  EXPECT_THAT(outcome.err, HasSubstr("another 'perfhost ftrace' is running"));
  EXPECT_EQ(outcome.out, "a\n");
  expect_untouched();
}

TEST_F(Leaving, TheSizeOfABufferThatWasNeverUsed) {
  write("tracing/buffer_size_kb", "7 (expanded: 1408)\n");
  write("tracing/set_ftrace_pid", "no pid\n");
  write("tracing/set_ftrace_filter", "#### all functions enabled ####\n");
  output_of(ftrace + "-m 8M -T a true");
  expect_untouched();
}

}  // namespace
}  // namespace perfhost::test
