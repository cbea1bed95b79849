#include "kernel_story.hpp"
#include "support/sandbox.hpp"
#include "support/traced_recording.hpp"

namespace perfhost::test {
namespace {

class SchedChoices : public Sandbox {
 protected:
  // Each task leaves for the next, every millisecond.
  SchedChoices() {
    KernelStory story({{"sched:sched_switch",
                        {{"char prev_comm[16]", 16},
                         {"pid_t prev_pid", 4, true},
                         {"int prev_prio", 4, true},
                         {"long prev_state", 8, true},
                         {"char next_comm[16]", 16},
                         {"pid_t next_pid", 4, true},
                         {"int next_prio", 4, true}}}});
    struct Task {
      std::string name;
      int tid;
      int priority;
    };
    const std::vector<Task> tasks = {{"dog", 8, 120}, {"wild cat", 7, 49}, {"hog", 9, 139},
                                     {"dog", 8, 120}, {"cat", 6, 100},     {"swapper/0", 0, 120}};
    for (std::size_t at = 1; at < tasks.size(); ++at) {
      const auto& from = tasks[at - 1];
      const auto& to = tasks[at];
      story.add({"sched:sched_switch",
                 1000 * static_cast<int>(at),
                 0,
                 {{"prev_pid", from.tid},
                  {"prev_prio", from.priority},
                  {"prev_state", 1},
                  {"next_pid", to.tid},
                  {"next_prio", to.priority}},
                 {{"prev_comm", from.name}, {"next_comm", to.name}},
                 from.tid});
    }
    write("perf.data", story.bytes());
  }

  Lines sched(const std::string& words) const { return lines_of("perfhost sched " + words); }
};

TEST_F(SchedChoices, MapKeepsToSomeNames) {
  EXPECT_THAT(sched("map --task-name cat"),
              ElementsAre("*A0 1.004000 secs A0 => cat:6", "*- 1.005000 secs"));
  EXPECT_THAT(sched("map --task-name cat --fuzzy-name"),
              ElementsAre("*A0 1.001000 secs A0 => wild cat:7", "*- 1.002000 secs",
                          "*B0 1.004000 secs B0 => cat:6", "*- 1.005000 secs"));
  EXPECT_THAT(sched("map --task-name 'hog,wild cat'"),
              ElementsAre(HasSubstr("wild cat:7"), HasSubstr("hog:9"), "*- 1.003000 secs"));
  expect_failure("perfhost sched map --fuzzy-name", "needs --task-name");
}

TEST_F(SchedChoices, TimehistKnowsPriorities) {
  const auto lines = sched("timehist --no-call-graph --show-prio --prio 0-100,139");
  EXPECT_THAT(lines,
              ElementsAre(HasSubstr("task name prio wait time"), HasSubstr("[tid/pid]"),
                          HasSubstr("---"), "1.002000 [0000] wild cat[7] 49 0.000 0.000 1.000",
                          "1.003000 [0000] hog[9] 139 0.000 0.000 1.000",
                          "1.005000 [0000] cat[6] 100 0.000 0.000 1.000"));
  write("perf.data", TracedRecording({TracedRecording::context_switch}).bytes());
  expect_failure("perfhost sched timehist --prio 120", "no field 'prev_prio'");
}

TEST_F(SchedChoices, TheRecordsMayComeFirst) {
  for (const std::string action : {"latency", "map", "timehist"}) {
    const auto expected = output_of("perfhost script -D; perfhost sched " + action);
    EXPECT_EQ(output_of("perfhost sched " + action + " -D"), expected);
    EXPECT_EQ(output_of("perfhost sched --dump-raw-trace -i perf.data " + action), expected);
  }
}

}  // namespace
}  // namespace perfhost::test
