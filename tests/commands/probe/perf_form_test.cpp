// What `probe` prints under perf's name, on a simulated tracefs, and perf's rarer options.
#include <fmt/format.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;

class ProbeAsPerf : public Sandbox {
 protected:
  ProbeAsPerf() {
    write("proc/kallsyms",
          "ffffffff81000000 T _text\nffffffff81000100 T vfs_read\n"
          "ffffffff81000200 T _RNvCs1_6kernel4init\n");
    for (const auto* file : {"events/enable", "kprobe_events", "uprobe_events"})
      write(std::string("tracing/") + file, "");
    output_of("ln -s $BUILD/bin/perfhost perf; cp $(which probed) shop");
  }

  void expect_lines(const std::string& words, int status, const std::string& lines) const {
    const auto outcome = run(probe + words);
    EXPECT_EQ(outcome.status, status) << words;
    EXPECT_EQ(outcome.err, lines);
  }

  const std::string probe = "PROCFS_PATH=$PWD/proc TRACEFS_PATH=$PWD/tracing ./perf probe ";
};

TEST_F(ProbeAsPerf, AddsListsAndDeletes) {
  const std::string advice =
      "\nYou can now use it in all perf tools, such as:\n\n\tperf record -e ";
  expect_lines("-n -x shop -a 'scale n=value' -a 'scale%return $retval'", 0,
               fmt::format("Added new events:\n"
                           "  probe_shop:scale     (on scale in {0}/shop with n=value)\n"
                           "  probe_shop:scale__return (on scale%return in {0}/shop with $retval)\n"
                           "{1}probe_shop:scale__return -aR sleep 1\n\n",
                           canonical(folder).string(), advice));
  expect_lines("vfs_read", 0,
               "Added new event:\n  probe:vfs_read       (on vfs_read)\n" + advice +
                   "probe:vfs_read -aR sleep 1\n\n");
  EXPECT_EQ(output_of(probe + "-l"), "  probe:vfs_read       (on vfs_read)\n");
  const auto again = run(probe + "vfs_read");
  EXPECT_EQ(again.status, 239);
  EXPECT_THAT(again.err, ContainsRegex("^Error: event \"vfs_read\" already exists.\n Hint: .*\n"
                                       "  Error: Failed to add events.\n$"));
  expect_lines("-d 'vfs*'", 0, "Removed event: probe:vfs_read\n");
}

TEST_F(ProbeAsPerf, FailsWithItsLinesAndStatuses) {
  expect_lines("absent", 237, "Probe point 'absent' not found.\n  Error: Failed to add events.\n");
  expect_lines("-q absent", 237, "");
  expect_lines("-d absent", 254,
               "\"absent\" does not hit any event.\n  Error: Failed to delete events.\n");
  expect_lines("scale:x", 234,
               "Semantic error :expected a number, not 'x'\n  Error: Command Parse Error.\n");
  expect_lines("-l -F", 129, " Error: switch `F' cannot be used with switch `l'\n");
  expect_failure(probe + "-x shop 'scale absent'",
                 "Failed to find the location of the 'absent' variable at this address.\n");
  expect_failure("strip -g shop; " + probe + "-x shop -L scale",
                 "shop file has no debug information.\n  Error: Failed to show lines.\n");
}

TEST_F(ProbeAsPerf, WritesABootConfiguration) {
  EXPECT_EQ(output_of(probe + "--bootconfig -D 'vfs_read+4 size=%dx' -D 'vfs_read%return $retval'"),
            "ftrace.event.kprobes.vfs_read.probes = 'vfs_read+4 size=%dx'\n"
            "ftrace.event.kprobes.vfs_read__return.probes = 'vfs_read+0%return $retval'\n");
  expect_failure(probe + "--bootconfig -x shop -D scale", "takes no -x");
  expect_failure(probe + "--bootconfig vfs_read", "--bootconfig needs -D");
}

TEST_F(ProbeAsPerf, DemanglesTheKernelsNamesUnlessToldNotTo) {
  EXPECT_THAT(lines_of(probe + "--demangle-kernel -F '*init'"), ElementsAre("kernel::init"));
  EXPECT_THAT(lines_of(probe + "--no-demangle-kernel -F '*init'"),
              ElementsAre("_RNvCs1_6kernel4init"));
}

TEST_F(ProbeAsPerf, ShowsWhereVariablesHaveLocations) {
  const auto size = std::stoul(
      output_of("nm -SC $(which probed-unoptimised) | awk '$4 ~ /^scale/ { print $2; exit }'"),
      nullptr, 16);
  EXPECT_THAT(lines_of("perfhost probe -x $(which probed-unoptimised) -V scale --range"),
              Contains(fmt::format("[VAL] int value @<scale+[0-{}]>", size)));
  write("late.c",
        "int get(void);\nint twice(void) {\n  int early = get();\n  int late = get();\n"
        "  return get() + early * late;\n}\n");
  EXPECT_THAT(
      lines_of("cc -g -O2 -shared -o late.so late.c; perfhost probe -x late.so -V twice --range"),
      Contains(ContainsRegex(R"(^\[INV\] int late @<twice\+\[[1-9][0-9]*-)")));
}

// There, /opt/program is a link to /opt/real, which is not there for us.
TEST_F(ProbeAsPerf, FindsAProgramAsAnotherProcessWould) {
  if (run("unshare -m true").status != 0) GTEST_SKIP() << "needs root";
  const auto lines = lines_of(R"(mkfifo ready
    unshare -m sh -c 'mount -t tmpfs none /opt && cp shop /opt/real && ln -s /opt/real /opt/program
      echo >ready; exec sleep 300' & other=$!; trap 'kill $other' EXIT; read <ready
    perfhost probe --target-ns $other -x /opt/program -D scale | sed "s|/$other/|/PID/|")");
  EXPECT_THAT(lines, ElementsAre(ContainsRegex("^p:probe_real/scale /proc/PID/root/opt/real:0x")));
  expect_failure("perfhost probe --target-ns $$ -x /absent -F", "cannot open /absent of process");
}

}  // namespace
}  // namespace perfhost::test
