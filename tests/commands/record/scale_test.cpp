// What the recorder costs and keeps when there is very little or very much.
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using Scale = LiveSandbox;

// A timer for each 50 ms would have woken it 60 times.
TEST_F(Scale, AnIdleRecorderSeldomWakes) {
  const auto wakes = lines_of(
      "perfhost record -q -e cpu-clock --call-graph auto sleep 6 & sleep 2.5\n"
      "count() { cat /proc/$!/task/*/status | awk '/^voluntary/ { all += $2 } END { print all }'; "
      "}\n"
      "count; sleep 3; count; wait");
  EXPECT_LE(std::stol(wakes.at(1)) - std::stol(wakes.at(0)), 8);
}

TEST_F(Scale, AnIdleRecorderKeepsALibraryThatIsSoonDeleted) {
  write("library.c", R"(#include <sys/mman.h>
void fleeting(void) { *(char*)mmap(0, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1; })");
  write("prog.c", R"(#include <dlfcn.h>
#include <unistd.h>
int main(void) {
  usleep(2700000);
  ((void (*)(void))dlsym(dlopen("./library.so", RTLD_NOW), "fleeting"))();
  usleep(300000);
  return unlink("library.so");
})");
  output_of("gcc prog.c -o subject -ldl");
  for (const std::string flag : {"", "--switch-events"}) {
    output_of(
        "gcc -shared -fPIC library.c -o library.so -Wl,--build-id=none\n"
        "perfhost record -e faults:u -c 1 " +
        flag + " ./subject");
    EXPECT_THAT(output_of("perfhost script -F ip,sym"), HasSubstr("fleeting")) << flag;
  }
}

// In each round, a sample in code that the recorder has not met lies between two that it knows.
TEST_F(Scale, AGroupsCountsStayInOrder) {
  write("prog.c", R"(#include <sys/mman.h>
#include <unistd.h>
static char* at;
#define TOUCH(name) void touch_##name(void) { *at = 1; at += getpagesize(); }
TOUCH(known) TOUCH(a) TOUCH(b) TOUCH(c)
int main(void) {
  at = mmap(0, 12 * getpagesize(), PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void (*steps[])(void) = {touch_known, touch_a, touch_b, touch_c};
  for (int step = 0; step < 4; ++step) {
    touch_known(), steps[step](), touch_known();
    usleep(150000);
  }
})");
  output_of(
      "gcc prog.c -o subject && perfhost record -e '{faults,minor-faults}:uS' -c 1 "
      "--call-graph auto ./subject");
  EXPECT_EQ(output_of("perfhost script -G -F event,period,ip,sym | "
                      "awk '$2 ~ /^faults/ && /touch_/ { all += $1 } END { print all }'"),
            "12\n");
}

TEST_F(Scale, ThousandsOfThreadsLoseNoRecordOfAProcess) {
  const auto threads =
      std::stol(output_of("echo | perfhost record -e cpu-clock --call-graph auto thread-churn 4000 "
                          "2>errors | tail -1"));
  EXPECT_THAT(read("errors"), Not(HasSubstr("records of mappings")));
  EXPECT_GT(
      std::stol(output_of("perfhost script --show-task-events -G | grep -c PERF_RECORD_EXIT")),
      threads);
}

}  // namespace
}  // namespace perfhost::test
