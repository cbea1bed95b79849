#include "guest.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;

class AgentX86Guest : public Guest {
 protected:
  Lines services() const {
    return lines_of(
        "perfhost store list profiles.db | awk '$2 ~ /^(cpu-clock|faults)/ { print $1 }'");
  }
};

// The shell waits for the agent to start, runs that, and stops the agent.
std::string under_agent(const std::string& options, const std::string& commands) {
  return "perfhost agent --store profiles.db --spool spool " + options +
         " 2>log & agent=$!\n"
         "until grep -qs Sampling log; do kill -0 $agent || { cat log >&2; exit 1; }; sleep 0.2; "
         "done\n" +
         commands + "\nkill $agent; wait $agent || { cat log >&2; exit 1; }";
}

TEST_F(AgentX86Guest, SamplesTheWholeMachineButNotItsIdleTime) {
  output_of(
      under_agent("-F 99",
                  "group=/sys/fs/cgroup/api.service; mkdir $group\n"
                  "(echo 0 >$group/cgroup.procs; ulimit -t 2; exec sh -c 'while :; do :; done')\n"
                  "tree-optimised time; rmdir $group"));
  EXPECT_THAT(services(), IsSupersetOf({"api", "tree-optimised"}));
  EXPECT_THAT(services(), Not(Contains("swapper")));
}

}  // namespace
}  // namespace perfhost::test
