#include <unistd.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;

class RecordOptions : public LiveSandbox {
 protected:
  // How often `watched` was written, by a reader's count.
  long writes_in(const std::string& file, const std::string& reader = "perfhost") const {
    return std::stol(output_of(reader + " script -q -G -F ip,dso -i " + file +
                               " | { grep -c known-counts || true; }"));
  }

  void expect_writes(const std::string& file, long count) const {
    EXPECT_EQ(writes_in(file), count) << file;
    if (part_needs_perf()) {
      EXPECT_EQ(std::stol(output_of("perf script -G -F ip,dso -i " + file +
                                    " | { grep -c known-counts || true; }")),
                count)
          << file;
    }
  }

  // Starts a recording of `known-counts wait WORDS` as $recorder. `step` lets the program go on to
  // its next `wait`, and `tell` sends a control command.
  std::string recording(const std::string& options, const std::string& words) const {
    return "mkfifo to from control ack; " + record + "--control fifo:control,ack " + options +
           " known-counts wait " + words +
           " <to >from & recorder=$!\nexec 7>to 8<from; read <&8\nstep() { echo >&7; read <&8; }\n"
           "exec 9<>ack; tell() { echo $1 >control; head -c5 <&9 >/dev/null; }\n";
  }

  const std::string record =
      "perfhost record -q -e mem:0x$(nm $BUILD/tests/programs/known-counts | sed -n 's/ B "
      "watched//p')/8:w:u ";
};

TEST_F(RecordOptions, AppendsOnlyLikeToLike) {
  output_of(record + "--append -e faults/period=9999/u known-counts writes 5");
  output_of(record + "--append -e faults/period=9999/u known-counts writes 70");
  expect_writes("perf.data", 75);
  const auto before = read("perf.data");
  expect_failure(record + "--append -e faults/period=7/u touch ran", "incompatible append");
  expect_failure(record + "--append touch ran", "it has 2 events, not 1");
  EXPECT_EQ(read("perf.data"), before);
  EXPECT_FALSE(std::filesystem::exists(folder / "ran"));
  write("text", "not a recording");
  expect_failure(record + "--append -o text true", "incompatible append");
}

TEST_F(RecordOptions, Compresses) {
  output_of(record + "-g -o plain known-counts writes 3000; " + record +
            "-g -z=3 known-counts writes 3000");
  expect_writes("perf.data", 3000);
  EXPECT_LT(4 * read("perf.data").size(), read("plain").size());
  EXPECT_EQ(output_of(record + "-z -o - known-counts writes 3000 | perfhost script -F ip | wc -l"),
            "3000\n");
}

TEST_F(RecordOptions, SamplesOnlyWhileEnabled) {
  output_of(recording("-D -1", "writes 1 wait writes 20 wait writes 300 wait") +
            "step; tell enable; step; tell disable; step; tell stop; wait $recorder");
  expect_writes("perf.data", 20);
  output_of(record + "-D 1 sh -c 'sleep 1; known-counts writes 4'; " + record +
            "-o late -D 60000 known-counts writes 4");
  expect_writes("perf.data", 4);
  EXPECT_EQ(writes_in("late"), 0);
}

TEST_F(RecordOptions, SwitchesFilesThatEachStandAlone) {
  // A command is answered only after a pending signal has been seen, and the second after the
  // switch.
  const std::string turn = "step; kill -USR2 $recorder; tell ping; tell ping\n";
  const auto script = turn + turn + turn + "step; tell stop; wait $recorder";
  for (const std::string mode : {"", "--overwrite", "--call-graph auto"}) {
    output_of("rm -f perf.data* to from control ack");
    output_of(recording("--switch-output --switch-max-files 3 " + mode,
                        "writes 1 wait writes 20 wait writes 30 wait writes 40 wait")
                  .append(script));
    const auto files = lines_of("ls perf.data*");
    ASSERT_EQ(files.size(), 3) << mode;
    for (std::size_t index = 0; index < 3; ++index)
      expect_writes(files[index], static_cast<long>(20 + 10 * index));
  }
}

TEST_F(RecordOptions, SwitchesAndStopsBySizeAndTime) {
  EXPECT_GE(lines_of(record + "--switch-output=1s sleep 2.2; ls perf.data.*").size(), 2);
  const std::string busy =
      " sh -c 'for turn in 1 2 3 4; do known-counts writes 2000; sleep 0.3; done'";
  EXPECT_GE(lines_of(record + "-o sized --switch-output=50K" + busy + "; ls sized.*").size(), 3);
  EXPECT_EQ(output_of("for file in sized.*; do perfhost script -q -F ip -i $file; done | wc -l"),
            "8000\n");
  output_of(record + "--max-size 10K sh -c 'known-counts writes 2000; exec sleep 200'");
  EXPECT_GT(writes_in("perf.data"), 0);
  expect_failure("perfhost record --switch-output=10 true", "expected signal, a size");
}

TEST_F(RecordOptions, LeavesAReadableFileWhenKilledOrOutOfSpace) {
  for (const std::string mode : {"", "-z", "--call-graph auto"}) {
    run("rm -f to from control ack; " + recording(mode, "writes 200 wait") +
        "step; for round in 1 2 3; do tell ping; done; sleep 1; kill -KILL $recorder");
    EXPECT_EQ(writes_in("perf.data"), 200) << mode;
  }
  expect_failure("ulimit -f 64; " + record + "known-counts writes 5000", "can still be read");
  EXPECT_GT(writes_in("perf.data"), 1000);
}

TEST_F(RecordOptions, CountsEveryLostSample) {
  if (run("test $(uname -r | cut -d. -f1) -ge 6").status != 0)
    GTEST_SKIP() << "the kernel counts them from Linux 6.0";
  output_of(
      recording("-m 1", "writes 5000 wait") +
      "kill -STOP $recorder; step; kill -INT $recorder; kill -CONT $recorder; wait $recorder");
  const long lost =
      std::stol(output_of("perfhost report 2>/dev/null | sed -n 's/.*Total Lost Samples: //p'"));
  EXPECT_GT(lost, 4000);
  EXPECT_EQ(lost + writes_in("perf.data"), 5000);
}

TEST_F(RecordOptions, FollowsOnlyWhatItIsToldTo) {
  for (const std::string option : {"-i", "--per-thread"}) {
    output_of(record + option + " known-counts writes 3 thread writes 50");
    expect_writes("perf.data", 3);
  }
  output_of("perfhost record --dry-run -o unborn touch ran");
  EXPECT_EQ(output_of("ls | grep -c 'unborn\\|ran' || true"), "0\n");
  expect_failure("perfhost record --dry-run -c 1 -F 1", "cannot be combined");
  if (geteuid() != 0) GTEST_SKIP() << "becoming another user needs root";
  // A user who has nothing but this program.
  output_of(
      "mkfifo to from; chmod 777 . to from; setpriv --reuid 61234 known-counts wait writes 6 wait "
      "<to >from & exec 7>to 8<from; read <&8\n" +
      record + "-u 61234 bash -c 'echo >&7; read <&8'");
  expect_writes("perf.data", 6);
  EXPECT_EQ(output_of("SUDO_UID=61234 SUDO_GID=61235 " + record + "true; stat -c %u:%g perf.data"),
            "61234:61235\n");
}

TEST_F(RecordOptions, AttachesWhileThreadsComeAndGo) {
  // 1,000 idle threads slow the attaching, while others start. Later each writes once.
  const auto expected = output_of(
      "ulimit -n $(ulimit -Hn); mkfifo to from; thread-churn 1000 <to >from & pid=$!; exec 7>to "
      "8<from; read <&8\n"
      "perfhost record -q -p $pid -e mem:0x$(nm $BUILD/tests/programs/thread-churn | sed -n 's/ B "
      "watched//p')/8:w:u "
      "bash -c 'echo >&7; head -1 <&8'");
  EXPECT_GT(std::stol(expected), 1000);
  EXPECT_EQ(output_of("perfhost script -F tid | wc -l"), expected);
  EXPECT_EQ(output_of("perfhost script -F tid | sort -u | wc -l"), expected);
}

TEST_F(RecordOptions, AddsFieldsAsPerfDoes) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  for (const std::string options :
       {"-d -W", "--data-page-size --code-page-size --sample-cpu", "--no-timestamp", "-k boottime",
        "--all-cgroups", "--switch-events -s", "--user-regs=ip,sp -Iip"}) {
    const auto command =
        " -q -e faults:u -c 1 " + options +
        " true && perf evlist -v | tr , '\\n' | grep -E "
        "'sample_type|clockid|cgroup|switch|inherit_stat|regs|mmap_data' | sort -u";
    // perf has another clock by default, and refuses to be given two.
    const std::string perf = options.starts_with("-k") ? "perf record" : "perf record -k mono";
    const auto theirs = run(perf + command);
    if (part_needs(theirs.status == 0, "perf cannot record here with " + options)) {
      EXPECT_EQ(output_of("perfhost record" + command), theirs.out) << options;
    }
  }
  output_of(record + "-d --switch-events known-counts writes 1 thread writes 1");
  EXPECT_THAT(
      output_of("perf script -F addr | sort -u"),
      HasSubstr(
          lines_of("nm $(which known-counts) | sed -n 's/^0*\\(.*\\) B watched/\\1/p'").at(0)));
  expect_failure("perfhost record -j anyy true", "Did you mean: any");
  expect_failure("perfhost record -k sundial true", "unknown clock");
}

TEST_F(RecordOptions, NamesCgroupsAndNamespaces) {
  const std::string setup =
      "root=$(awk '$3 == \"cgroup2\" { print $2; exit }' /proc/mounts); group=perfhost-test-$$\n"
      "test -n \"$root\" && mkdir $root/$group || exit 1; trap 'rmdir $root/$group' EXIT\n";
  if (run(setup + "perfhost stat -e cs -G $group true").status != 0)
    GTEST_SKIP() << "cannot make a cgroup to sample in";
  const std::string workload =
      " sh -c \"known-counts writes 3; echo \\$\\$ >$root/$group/cgroup.procs; known-counts writes "
      "50\"";
  output_of(setup + record + "-G $group" + workload);
  expect_writes("perf.data", 50);
  output_of(setup + record + "--all-cgroups --namespaces" + workload);
  const auto inode = lines_of("printf %x $(stat -Lc %i /proc/self/ns/cgroup)").at(0);
  EXPECT_THAT(lines_of("perfhost report -F sample,cgroup,cgroup_id").at(0),
              ContainsRegex("^50 .*/perfhost-test-[0-9]+ [0-9]+/0x" + inode));
}

}  // namespace
}  // namespace perfhost::test
