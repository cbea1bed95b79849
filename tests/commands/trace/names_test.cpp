// Whole paths by BPF, and the names of enums from BTF.
#include <fmt/format.h>
#include <sys/syscall.h>

#include "live_trace.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::StartsWith;

class TraceNames : public LiveTrace {
 protected:
  void SetUp() override {
    LiveTrace::SetUp();
    if (!IsSkipped() && !std::filesystem::exists("/sys/kernel/btf/vmlinux"))
      GTEST_SKIP() << "this user cannot load a BPF program, or the kernel does not compile them";
  }

  void compile(const std::string& body) const {
    write("p.c",
          "#include <fcntl.h>\n#include <stdio.h>\n#include <string.h>\n#include <sys/mman.h>\n"
          "#include <unistd.h>\nint main(void) {\n" +
              body + "\n}\n");
    output_of("cc -w -o p p.c");
  }
};

TEST_F(TraceNames, PathsAreWholeUpToTheKernelsLimit) {
  compile(R"(static char path[9000];
    memset(path, 'a', 4095); rename(path, "with\tcontrols\033");
    memset(path, 'b', 8000); rmdir(path); rmdir(""); rmdir((char*)8);)");
  EXPECT_THAT(traced("-e 'rename*,rmdir,unlinkat' ./p"),
              ElementsAre(testing::AllOf(HasSubstr(": \"" + std::string(4095, 'a') + "\", "),
                                         HasSubstr(R"("with\tcontrols\033")")),
                          HasSubstr(": \"" + std::string(4096, 'b') + "\"..."), HasSubstr(": \"\""),
                          HasSubstr(": 0x8")));
}

TEST_F(TraceNames, EachCallHasItsOwnPathThoughTheBufferIsReused) {
  compile(R"(char path[32];
    for (int child = 0; child < 20; ++child) {
      if (fork() != 0) continue;
      for (int call = 0; call < 50; ++call) sprintf(path, "%d-%d", getpid(), call), chdir(path);
      _exit(0);
    }
    while (wait(0) > 0);)");
  for (const std::string place : {"", "unshare -pf --mount-proc "}) {
    output_of(prefix + place + "perfhost trace -o out -e chdir ./p");
    EXPECT_EQ(output_of(R"(awk -F'[/" ]+' '{ for (i = 1; $i != "p"; ++i); tid = $(i + 1)
      right += $(i + 3) == tid "-" calls[tid]++ } END { print right }' out)"),
              "1000\n")
        << place;
  }
}

TEST_F(TraceNames, APathThatWasNotResidentIsCopiedLater) {
  write("name", std::string("/bin/true\0", 10));
  compile(R"(const int file = open("name", O_RDONLY);
    chdir(mmap(0, 10, PROT_READ, MAP_PRIVATE, file, 0));
    execve(mmap(0, 10, PROT_READ, MAP_PRIVATE, file, 0), (char*[]){"true", 0}, 0);)");
  const auto lines = traced("-e chdir,execve ./p");
  EXPECT_THAT(lines, Contains(StartsWith(R"(chdir(filename: "/bin/true") = -1 ENOTDIR)")));
  EXPECT_THAT(lines, Contains(ContainsRegex(R"(^execve.filename: "/bin/true", .* = 0$)")));
}

TEST_F(TraceNames, ACallThatNeverReturnsHasItsPath) {
  const auto fifo = std::string(100, 'f');
  output_of(fmt::format(R"(mkfifo {0} ready
    {1}-e openat -o out sh -c 'echo $$ >ready; exec cat {0}' & tracer=$!; read command <ready
    until grep -qs '(cat) S' /proc/$command/stat && grep -qE 'fifo|partner' /proc/$command/wchan; do
      kill -0 $command || exit; sleep 0.01
    done; kill $tracer; wait $tracer || true)",
                        fifo, trace));
  EXPECT_THAT(calls_in("out").back(), ContainsRegex(fifo + R"(", flags: RDONLY\) = \?$)"));
}

TEST_F(TraceNames, ArgumentsThatAreEnums) {
  compile("syscall(" + std::to_string(SYS_bpf) + ", 5, 0, 0); syscall(" + std::to_string(SYS_bpf) +
          ", 9999, 0, 0);");
  EXPECT_THAT(traced("-e bpf ./p"),
              ElementsAre(StartsWith("bpf(cmd: BPF_PROG_LOAD, "), StartsWith("bpf(cmd: 9999, ")));
}

TEST_F(TraceNames, FieldsThatAreEnums) {
  const std::string event = "-e timer:hrtimer_start --filter 'mode == 1' system-calls nap";
  const auto as_fields =
      Contains(ContainsRegex("^timer:hrtimer_start.hrtimer: ADDRESS, .*mode: HRTIMER_MODE_REL"));
  EXPECT_THAT(traced(event), Contains(ContainsRegex("function=hrtimer_wakeup .*mode=.*REL")));
  EXPECT_THAT(traced("--libtraceevent_print " + event),
              Contains(ContainsRegex("function=hrtimer_wakeup .*mode=(0x1|REL)")));
  EXPECT_THAT(traced("--force-btf " + event), as_fields);
  output_of("ln -s $BUILD/bin/perfhost perf; " + prefix + "./perf trace -o out " + event);
  EXPECT_THAT(calls_in("out"), as_fields);
}

}  // namespace
}  // namespace perfhost::test
