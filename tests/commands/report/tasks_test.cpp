// report --tasks, --mmaps and -T.
#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class TaskLists : public Sandbox {
 protected:
  TaskLists() {
    recording.name(1, 10, "shell");
    recording.map(2, 10, 0x1000, 0x3000, "/bin/shell");
    recording.map(3, 10, 0x2000, 0x1000, "/lib/patch", 0x5000);
    recording.fork(4, 12, 12, 10);
    recording.fork(5, 11, 11, 10);
    recording.name(6, 11, "make", true);
    recording.map(7, 11, 0x8000, 0x1000, "/bin/make");
    recording.fork(8, 11, 13, 11);
    recording.exit(9, 12);
  }

  std::string list(const std::string& options, const std::string& tool = "perfhost") const {
    write("perf.data", recording.file());
    return output_of(tool + " report " + options);
  }

  SyntheticRecording recording;
};

TEST_F(TaskLists, EachThreadIsUnderItsParent) {
  EXPECT_EQ(list("--tasks"),
            "#      pid      tid     ppid  comm\n"
            "         0        0       -1 |swapper\n"
            "        10       10       -1 | shell\n"
            "        11       11       10 |  make\n"
            "        11       13       11 |   make\n"
            "        12       12       10 |  shell\n");
  EXPECT_EQ(content_lines(list("--tasks --format csv")).at(4), "11,13,11,make");
}

TEST_F(TaskLists, AnIdThatIsUsedAgainIsAnotherThread) {
  recording.fork(10, 12, 12, 11);
  recording.fork(11, 10, 10, 12);  // No parent can descend from its child.
  recording.name(12, 12, "\033[2Jcc");
  EXPECT_THAT(content_lines(list("--tasks")),
              ElementsAre("0 0 -1 |swapper", "10 10 -1 | shell", "11 11 10 | make",
                          "12 12 11 | ?[2Jcc", "11 13 11 | make", "12 12 10 | shell"));
}

TEST_F(TaskLists, MappingsAreInheritedReplacedAndLostAtAnExec) {
  EXPECT_THAT(
      content_lines(list("--mmaps")),
      ElementsAre("0 0 -1 |swapper", "10 10 -1 | shell", "1000-2000 r-xp 00000000 0 /bin/shell",
                  "2000-3000 r-xp 00005000 0 /lib/patch", "3000-4000 r-xp 00002000 0 /bin/shell",
                  "11 11 10 | make", "8000-9000 r-xp 00000000 0 /bin/make", "11 13 11 | make",
                  "8000-9000 r-xp 00000000 0 /bin/make", "12 12 10 | shell", HasSubstr("1000-"),
                  HasSubstr("2000-"), HasSubstr("3000-")));
  EXPECT_EQ(content_lines(list("--mmaps --format csv")).at(4),
            "11,make,0x8000,0x9000,r-xp,0x0,0,/bin/make");
}

using ThreadCounts = Sandbox;

TEST_F(ThreadCounts, AreSummedOverCpus) {
  CustomRecording recording;
  recording.event("cycles", {.read_format = PERF_FORMAT_ID});
  recording.sample(0, 1, 0x1000);
  write("bare.data", recording.bytes());
  for (const auto& [tid, count] : {std::pair{6U, 30U}, {7, 5}, {6, 12}})
    recording.note(PERF_RECORD_READ, 0, 2,
                   CustomRecording::words({CustomRecording::pair(5, tid), count, 100}));
  write("perf.data", recording.bytes());
  EXPECT_THAT(lines_of("perfhost report -F sample -T"), ElementsAre("1", "5 6 42", "5 7 5"));
  EXPECT_THAT(lines_of("perfhost report -F sample --threads --pretty raw"),
              ElementsAre("1", "5 6 cycles 0 42", "5 7 cycles 0 5"));
  EXPECT_THAT(run("perfhost report -T -i bare.data").err, HasSubstr("record with --stat"));
}

TEST_F(ThreadCounts, EachMemberOfAGroupHasItsOwn) {
  CustomRecording recording;
  const perf_event_attr grouped{.read_format = PERF_FORMAT_ID | PERF_FORMAT_GROUP |
                                               PERF_FORMAT_TOTAL_TIME_ENABLED};
  recording.event("cycles", grouped);
  recording.event("faults", grouped);
  const std::uint64_t ids = CustomRecording::pair(5, 6);
  for (const std::uint64_t id : {100, 101})
    recording.record(PERF_RECORD_READ, 0,
                     CustomRecording::words({ids, 2, 999, 70, 100, 8, 101, ids, 2, id}));
  write("perf.data", recording.bytes());
  EXPECT_THAT(lines_of("perfhost report -T"), ElementsAre("5 6 70 8"));
}

}  // namespace
}  // namespace perfhost::test
