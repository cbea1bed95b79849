// Code that is no longer where it was by the time of the report.
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

// It causes 200 page faults in `touch`, and then waits for a line. With an argument it does so from
// a copy of that function, which it names as a JIT does.
constexpr auto program = R"(
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
__attribute__((noinline)) void touch(volatile char* pages) {
  for (int page = 0; page < 200; ++page) pages[page << 16] = 1;
}
int main(int argc, char** argv) {
  char* pages = mmap(0, 200 << 16, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, 200 << 16, MADV_NOHUGEPAGE);
  void (*run)(volatile char*) = touch;
  if (argc > 1) {
    char path[99];
    run = memcpy(mmap(0, 256, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), touch, 256);
    __builtin___clear_cache((char*)run, (char*)run + 256);
    sprintf(path, "/tmp/perf-%d.map", getpid());
    FILE* map = fopen(path, "w");
    fprintf(map, "%lx 100 %s\n", (long)run, argv[1]);
    fclose(map);
  }
  printf("%d\n", getpid());
  fflush(stdout);
  getchar();
  run(pages);
  return 0;
})";

class Fleeting : public LiveSandbox {
 protected:
  void build(const std::string& flags = "-Wl,--build-id") const {
    write("app.c", program);
    output_of("cc -O2 -g app.c -o app " + flags);
  }

  // Runs `meanwhile` once the recorder has seen the program start, and then lets that go on.
  void record(const std::string& arguments, const std::string& meanwhile = ":") const {
    output_of("mkfifo to from control ack\n" + recorder + arguments +
              " <to >from & recorder=$!\nexec 7>to 8<from; read <&8\n" + settle + meanwhile +
              "; echo >&7; wait $recorder");
  }

  // Its /tmp is its own, and the program is in that.
  static std::string in_container(const std::string& arguments = "",
                                  const std::string& prepare = "") {
    return "unshare -mpf sh -c 'mount -t tmpfs none /tmp && cp app* /tmp && cd /tmp && " + prepare +
           " exec ./app " + arguments + "'";
  }
  bool has_containers() const { return run("unshare -mpf mount -t tmpfs none /tmp").status == 0; }

  long named(const std::string& name = "touch") const {
    return samples_by("sym", "--no-children")["[.] " + name];
  }

  const std::string recorder =
      "perfhost record -q -e page-faults:u -c 1 --control fifo:control,ack ";
  // The buffers are drained between two answers.
  const std::string settle =
      "for turn in 1 2 3; do echo ping >control; head -c5 ack >/dev/null; done\n";
};

TEST_F(Fleeting, ProgramsOutlastACacheThatCannotBeWritten) {
  build();
  write(".debug", "no folder");
  record("./app", "rm app");
  EXPECT_EQ(named(), 200);
}

TEST_F(Fleeting, ProgramsReplaceTheirStrippedCopiesInTheCache) {
  build();
  output_of("strip app -o bare; perfhost record -q -e page-faults:u -c 1 ./bare");
  record("./app", "rm app");
  EXPECT_EQ(named(), 200);
}

TEST_F(Fleeting, ProgramsOfTwoContainersMayShareAPathAndAnInode) {
  if (!has_containers()) GTEST_SKIP() << "making namespaces needs root";
  build("-Wl,--build-id=none");
  output_of(
      "mkdir other; cc -O2 -Dtouch=poke app.c -o other/app -Wl,--build-id=none; mkdir one; mv app "
      "one");
  write("both.sh", "for each in one other; do (cd $each; " + in_container() + "); done");
  record("sh both.sh", "echo >&7; read <&8\n" + settle + ":");
  EXPECT_EQ(named(), 200);
  EXPECT_EQ(named("poke"), 200);
}

TEST_F(Fleeting, ProgramsMayBeDeletedWhileTheyRun) {
  build();
  record("--call-graph auto ./app", "rm app");
  EXPECT_EQ(named(), 200);
  EXPECT_EQ(output_of("perfhost script -F ip,sym | grep -A4 ' touch' | grep -c ' _start$'"),
            "200\n");
}

TEST_F(Fleeting, ProgramsMayBeReplacedOrOverwritten) {
  build();
  record("./app", "cp $(which tree-fp) new; mv new app");
  EXPECT_EQ(named(), 200);
  build("-Wl,--build-id -O1");
  output_of("echo | perfhost record -q -e page-faults:u -c 1 ./app; cp $(which tree-fp) app");
  EXPECT_EQ(named(), 200);
}

TEST_F(Fleeting, ProgramsMayBeDeletedBeforeTheRecordingStarts) {
  build();
  output_of(
      "mkfifo to from control ack; ./app <to >from & exec 7>to 8<from; read pid <&8; rm app\n" +
      recorder + "-p $pid & recorder=$!\n" + settle + "echo >&7; wait $recorder");
  EXPECT_EQ(named(), 200);
}

TEST_F(Fleeting, ProgramsWithoutABuildIdAreEmbedded) {
  build("-Wl,--build-id=none");
  record("./app", "rm app");
  EXPECT_EQ(named(), 200);
}

TEST_F(Fleeting, ContainersMayBeGoneWithTheirDebugFiles) {
  if (!has_containers()) GTEST_SKIP() << "this user cannot make namespaces";
  build();
  output_of(
      "objcopy --only-keep-debug app app.debug; strip app; objcopy --add-gnu-debuglink=app.debug "
      "app");
  record("--call-graph auto " + in_container());
  output_of("rm app app.debug");
  EXPECT_EQ(named(), 200);
  EXPECT_EQ(output_of("perfhost script -F ip,sym | grep -A4 ' touch' | grep -c ' _start$'"),
            "200\n");
}

TEST_F(Fleeting, AJitInAContainerHasAnotherPidAndItsOwnTmp) {
  if (!has_containers()) GTEST_SKIP() << "this user cannot make namespaces";
  build();
  record(in_container("compiled"));
  EXPECT_EQ(named("compiled"), 200);
}

TEST_F(Fleeting, ALiveContainerNamesARecordingThatKeptNothing) {
  if (!has_containers()) GTEST_SKIP() << "this user cannot make namespaces";
  build();
  // The program is the container's first process, and it still waits when the recorder has ended.
  const auto names = output_of(
      "mkfifo to from control ack; " + recorder + "-N " + in_container() +
      " <to >from & recorder=$!\n"
      "exec 7>to 8<from; read <&8\n" +
      settle + "perfhost script -q -F ip,sym,dso | grep /tmp/app; echo >&7; wait $recorder");
  EXPECT_THAT(names, HasSubstr("_start (/tmp/app)"));
  EXPECT_EQ(named(), 0);
}

TEST_F(Fleeting, PerfMayHaveBeenKilled) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  // With so small a buffer, perf writes as it goes.
  output_of(
      "perf record -q -N --no-bpf-event -m 4 -e page-faults:u -c 1 sh -c "
      "'until [ $(stat -c %s perf.data) -gt 100000 ]; do tree-fp; done; kill -KILL $PPID' || true");
  EXPECT_GT(samples_by("sym")["[.] tree::touch"], 0);
}

}  // namespace
}  // namespace perfhost::test
