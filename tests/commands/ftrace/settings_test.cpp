// What ftrace asks of the kernel, and what it makes of the answer.
#include "simulated_tracefs.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;
using ::testing::StartsWith;

using Ftrace = SimulatedTracefs;

constexpr auto calls = R"( 0)   0.999 us    |  vfs_read();
 1)               |  vfs_write() {
 1)   1.000 us    |    ext4_sync [ext4]();
 ------------------------------------------
 0)  9 us | a();-12  =>   9 us | a();-13
 ------------------------------------------
 1)               |    /* 5 us | a(); */
 1) # 1010.5 us   |  } /* vfs_write */
 0) ! 999.999 us  |  vfs_read();
 0) $ 3000000 us  |  } /* vfs_read */
)";

TEST_F(Ftrace, TracesTheCommandAndItsChildrenByDefault) {
  const Lines usual = {"current_tracer=function_graph", "options/function-fork=1",
                       "set_ftrace_pid=PID"};
  EXPECT_EQ(settings_for(""), usual);
  EXPECT_EQ(settings_for("trace --inherit"), usual);
  EXPECT_THAT(settings_for("--no-inherit"), Not(Contains("options/function-fork=1")));
}

TEST_F(Ftrace, GivesEachOptionToTheKernel) {
  EXPECT_THAT(
      settings_for("-G a -G b,c -g d -T 'e*' -N ':mod:f' -m 4M --graph-opts "
                   "depth=3,thresh=70,noirqs,nosleep-time,verbose,tail"),
      ElementsAre("buffer_size_kb=4096", "current_tracer=function_graph", "max_graph_depth=3",
                  "options/funcgraph-abstime=1", "options/funcgraph-irqs=0",
                  "options/funcgraph-proc=1", "options/funcgraph-tail=1", "options/function-fork=1",
                  "options/latency-format=1", "options/sleep-time=0", "set_ftrace_filter=e*",
                  "set_ftrace_notrace=:mod:f", "set_ftrace_pid=PID", "set_graph_function=a b c",
                  "set_graph_notrace=d", "tracing_thresh=70"));
  EXPECT_THAT(settings_for("--func-opts call-graph,irq-info"),
              ElementsAre("current_tracer=function", "options/func_stack_trace=1",
                          "options/function-fork=1", "set_ftrace_pid=PID"));
  EXPECT_THAT(settings_for("-D 100000"), Contains("tracing_on=0"));
  output_of(ftrace + "-D 1 sh -c 'until grep -q 1 tracing/tracing_on; do sleep 0.01; done'");
}

TEST_F(Ftrace, ChoosesTheTracerThatItsOptionsAreFor) {
  EXPECT_THAT(settings_for("-T a"),
              IsSupersetOf({"current_tracer=function", "options/irq-info=0"}));
  EXPECT_THAT(settings_for("-t function_graph -T a"), Contains("current_tracer=function_graph"));
  write(".perfconfig", "[ftrace]\ntracer = function\n");
  EXPECT_THAT(settings_for(""), Contains("current_tracer=function"));
  EXPECT_THAT(settings_for("-G a"), Contains("current_tracer=function_graph"));
}

TEST_F(Ftrace, TakesCpusAndRunningTasks) {
  const auto on_cpus = settings_for("-C 1,2,36");
  EXPECT_THAT(on_cpus, Contains("tracing_cpumask=10,6"));
  EXPECT_THAT(on_cpus, Not(Contains(StartsWith("set_ftrace_pid"))));
  EXPECT_THAT(settings_for("-a"), Contains(StartsWith("set_ftrace_notrace_pid=")));
  for (const std::string option : {"-p", "--tid"}) {
    // The trace ends when its target does.
    output_of(
        "sleep 300 & target=$!; trap 'kill $target 2>/dev/null || true' EXIT; ln -s /proc/$target "
        "proc\n" +
        ftrace + option + R"( $target & tracer=$!
      until grep -qx $target tracing/set_ftrace_pid; do kill -0 $tracer || exit; sleep 0.01; done
      kill $target; wait $tracer)");
    expect_untouched();
  }
}

TEST_F(Ftrace, PrintsTheKernelsTextSafelyAndTellsOfLosses) {
  write("tracing/trace_pipe",
        "CPU:0 [LOST 40 EVENTS]\n evil\033[2J-7 a <-b\nCPU:1 [LOST 2 EVENTS]\n");
  const auto outcome = run(ftrace + "sh -c 'exit 3'");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, StartsWith("# heading\nCPU:0 [LOST 40 EVENTS]\n evil?[2J-7 a <-b\n"));
  EXPECT_THAT(outcome.err, HasSubstr("42 events were lost"));
}

TEST_F(Ftrace, ListsFunctions) {
  EXPECT_THAT(lines_of(ftrace + "-F"), ElementsAre("vfs_read", "vfs_write", "ext4_sync [ext4]"));
  EXPECT_THAT(lines_of(ftrace + "-F '*_sync | vfs* & !*read'"),
              ElementsAre("vfs_write", "ext4_sync [ext4]"));
}

TEST_F(Ftrace, LatencyPutsEachCallInItsRow) {
  write("tracing/trace_pipe", calls);
  EXPECT_THAT(lines_of(ftrace + "latency -T a --format csv true | grep -v ',0$'"),
              ElementsAre("from_ns,below_ns,calls", "0,1000,1", "1000,2000,1", "512000,1000000,1",
                          "1000000,2000000,1", "1000000000,3000000001,1"));
  const auto text = output_of(ftrace + "latency -T a true");
  EXPECT_THAT(text, StartsWith("#   DURATION     |      COUNT | GRAPH" + std::string(42, ' ') +
                               "|\n     0 - 1    us |          1 | #########  "));
  EXPECT_THAT(text, HasSubstr("\n     1 - ...   s |          1 | #"));
  EXPECT_THAT(
      lines_of(ftrace + "latency -n -T a true | grep '##' | cut -d'|' -f1,2"),
      ElementsAre("512 - 1000 ns | 1", "1 - 2 us | 1", "512 - 1000 us | 1", "1 - ... ms | 2"));
}

TEST_F(Ftrace, ProfileSumsEachFunction) {
  EXPECT_THAT(settings_for("profile -G a"), Contains("options/funcgraph-tail=1"));
  write("tracing/trace_pipe", calls);
  EXPECT_THAT(
      lines_of(ftrace + "profile true"),
      ElementsAre("3001000.998 1000333.666 3000000.000 3 vfs_read",
                  "1010.500 1010.500 1010.500 1 vfs_write", "1.000 1.000 1.000 1 ext4_sync"));
  EXPECT_THAT(lines_of(ftrace + "profile -s name --format csv true"),
              ElementsAre("total_ns,average_ns,max_ns,calls,function", "1000,1000,1000,1,ext4_sync",
                          "3001000998,1000333666,3000000000,3,vfs_read",
                          "1010500,1010500,1010500,1,vfs_write"));
}

TEST_F(Ftrace, RefusesWhatItCannotDo) {
  for (const auto& [words, message] : std::map<std::string, std::string>{
           {"-t wakeup", "unknown tracer 'wakeup'"},
           {"-t function -G a", "are for the tracer function_graph"},
           {"-t function_graph --func-opts irq-info", "is for the tracer function"},
           {"--graph-opts dept=1", "Did you mean: depth"},
           {"--graph-opts depth", "expected a number"},
           {"-T schedule:traceoff", "expected a name, a glob or GLOB:mod:MODULE"},
           {"-m 10", "expected a size"},
           {"-C 40", "CPU 40 is not online"},
           {"latency", "name the function to time with -T"},
           {"profile -s most", "unknown key 'most'"},
           {"./absent", "cannot run './absent'"}}) {
    expect_failure(ftrace + words + " true", message);
    expect_untouched();
  }
  output_of("mkdir -p proc/self/ns; ln -s 'pid:[4026532000]' proc/self/ns/pid");
  expect_failure(ftrace + "true", "this PID namespace");
  write("tracing/available_tracers", "function nop\n");
  expect_failure(ftrace + "true", "without CONFIG_FUNCTION_GRAPH_TRACER");
  write("tracing/available_tracers", "nop\n");
  expect_failure(ftrace + "true", "this kernel has no ftrace");
}

}  // namespace
}  // namespace perfhost::test
