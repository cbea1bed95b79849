// kmem and kwork, whose tracepoints differ from kernel to kernel.
#include "guest.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

using AnyGuestKernelWork = Guest;

TEST_F(AnyGuestKernelWork, CountsTheMemoryOfPipes) {
  output_of(
      "perfhost kmem --slab --page record -q --no-all-cpus "
      "sh -c 'for i in 1 2 3 4 5 6 7; do echo | cat; done'");
  EXPECT_THAT(output_of("perfhost kmem stat --slab --caller"),
              ContainsRegex(" 7 +[0-9]+ +[0-9.]+% +alloc_pipe_info\\+"));
  EXPECT_THAT(output_of("perfhost kmem stat --page --caller"),
              ContainsRegex(" 7 +0 +Unmovable +(anon_)?pipe_write[^\n]*GFP_HIGHUSER"));
}

TEST_F(AnyGuestKernelWork, TimesSoftirqsAndWorkItems) {
  // Reading this file runs a work item on each CPU.
  output_of(
      "perfhost kwork record -q -k irq,softirq,workqueue,sched "
      "sh -c 'cat /proc/sys/vm/stat_refresh; sleep 0.3'");
  for (const std::string action : {"report", "latency", "timehist"}) {
    EXPECT_THAT(output_of("perfhost kwork " + action),
                AllOf(HasSubstr("(w)refresh_vm_stats"), HasSubstr(" (s)")));
  }
  EXPECT_THAT(output_of("perfhost kwork top"), HasSubstr(" kworker/"));
}

}  // namespace
}  // namespace perfhost::test
