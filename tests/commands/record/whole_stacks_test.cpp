#include <linux/perf_event.h>

#include <nlohmann/json.hpp>

#include "support/folded_stacks.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::StartsWith;

class WholeStacks : public LiveSandbox {
 protected:
  // The stack of the fault in `leaf`, innermost first, with a space after each name.
  std::string stack_of(const std::string& command, const std::string& mode = "auto",
                       const std::string& reader = "perfhost") const {
    return output_of("perfhost record -q -e faults:u -c 1 --call-graph " + mode + " " + command +
                     "\n" + reader +
                     " script --no-inline --max-stack 1000 -F ip,sym | awk -v RS= '$2 == \"leaf\"' "
                     "| sed -E 's/^\\s*\\S+ //' | tr '\\n' ' '");
  }

  static std::string recursion(int depth) {
    std::string names;
    while (depth-- != 0) names += "recurse ";
    return names;
  }

  void expect_whole(const std::string& program) const {
    for (const auto& [kind, start] : std::map<std::string, std::string>{
             {"leaf", "leaf caller main "},
             {"fork", "leaf caller main "},
             {"deep 200", "leaf caller " + recursion(200) + "main "}}) {
      EXPECT_THAT(stack_of(program + " " += kind),
                  ::testing::AllOf(StartsWith(start), EndsWith(" _start ")))
          << program;
    }
    EXPECT_THAT(stack_of(program + " signal"),
                ContainsRegex("^leaf caller handler .* interrupted main .* _start $"))
        << program;
    EXPECT_THAT(stack_of(program + " thread"),
                ContainsRegex("^leaf caller thread_main [^c][^ ]* [^ ]* $"))
        << program;
  }

  // Percent by function, with children.
  std::map<std::string, double> shares() const {
    std::map<std::string, double> all;
    const auto report = nlohmann::json::parse(
        output_of("perfhost report --no-inline -s sym -g none --format json"));
    EXPECT_EQ(report["tables"].size(), 1);
    for (const auto& row : report["tables"][0]["rows"])
      all[row["symbol"]] += row["overhead_children"].get<double>();
    return all;
  }
};

TEST_F(WholeStacks, WithAndWithoutFramePointers) {
  expect_whole("awkward-stacks");
  expect_whole("awkward-stacks-fp");
}

TEST_F(WholeStacks, FromOtherCompilersAndLinkers) {
  for (const std::string build : {"clang -fuse-ld=lld -no-pie", "clang -fuse-ld=mold",
                                  "gcc -fuse-ld=lld", "gcc -fuse-ld=mold -no-pie"}) {
    if (run(build + " -O2 -pthread $SOURCE/tests/support/programs/awkward_stacks.c -o built")
            .status != 0)
      GTEST_SKIP() << "cannot build with " << build;
    expect_whole("./built");
  }
}

TEST_F(WholeStacks, GoOnByFramePointersWhereTheCopyEnds) {
  EXPECT_THAT(stack_of("awkward-stacks-fp large", "auto,8192"),
              ::testing::AllOf(StartsWith("leaf caller large_frame main "), Not(HasSubstr("cut"))));
  EXPECT_THAT(stack_of("awkward-stacks-fp deep 100", "auto,256"),
              StartsWith("leaf caller " + recursion(100) + "main "));
}

TEST_F(WholeStacks, SayWhichLimitCutThem) {
  EXPECT_EQ(stack_of("awkward-stacks large", "auto,8192"),
            "leaf caller large_frame [cut: stack copy of 8192 bytes] ");
  EXPECT_THAT(stack_of("awkward-stacks-fp deep 500", "auto,8192"),
              ContainsRegex("recurse \\[cut: stack copy of 8192 bytes and [0-9]+ frames\\] $"));
  EXPECT_THAT(stack_of("awkward-stacks-fp deep 500", "auto,20000"),
              StartsWith("leaf caller " + recursion(500) + "main "));
}

TEST_F(WholeStacks, SayWhyElseACopyEnded) {
  EXPECT_EQ(stack_of("awkward-stacks hollow", "auto,65528"),
            "leaf caller hollow_frame [cut: page not in memory] ");
  EXPECT_THAT(stack_of("awkward-stacks aside", "auto,65528"),
              ContainsRegex("^leaf caller handler [^ ]+ [^ ]+ \\[cut: on another stack\\] $"));
}

TEST_F(WholeStacks, OfA32BitProgram) {
  if (run("gcc -m32 -O2 -pthread $SOURCE/tests/support/programs/awkward_stacks.c -o narrow && "
          "./narrow leaf")
          .status != 0)
    GTEST_SKIP() << "needs an x86-64 kernel that runs i386 programs";
  expect_whole("./narrow");
  EXPECT_THAT(stack_of("./narrow deep 20", "dwarf"),
              StartsWith("leaf caller " + recursion(20) + "main "));
}

TEST_F(WholeStacks, AreNotCutWhereAnExecOrAnExitHasTakenThemAway) {
  if (run("perfhost record -q -e cpu-clock:k true").status != 0)
    GTEST_SKIP() << "this user may not sample the kernel";
  output_of(
      "perfhost record -q -F 10000 -e cpu-clock:k --call-graph auto "
      "sh -c 'for turn in $(seq 200); do /bin/true; done'");
  const auto count = [&](const std::string& pattern) {
    return std::stol(output_of("perfhost script -F ip,sym | awk -v RS= '" + pattern +
                               " { ++count } END { print count + 0 }'"));
  };
  const long inside = count("/load_elf_binary|do_exit/");
  EXPECT_GT(inside, 20);
  EXPECT_LE(count("/load_elf_binary|do_exit/ && /\\[cut/"), inside / 100);
}

TEST_F(WholeStacks, AreMarkedWhileTheKernelMakesTheirNextPage) {
  if (run("perfhost record -q -e cpu-clock:k true").status != 0)
    GTEST_SKIP() << "this user may not sample the kernel";
  output_of(
      "perfhost record -q -F 10000 -e cpu-clock:k --call-graph auto,512 "
      "sh -c 'for turn in $(seq 30); do awkward-stacks wide 6000; done'");
  expect_stacks(FoldedStacks(lines_of(FoldedStacks::command)), "(^|;)descend;.*handle_mm_fault",
                "^\\[cut: ");
}

TEST_F(WholeStacks, AreMarkedAboveALibraryThatCannotBeRead) {
  write("leaf.c", "void spin(void) { for (;;) __asm__ volatile(\"\"); }");
  write("app.c", "void spin(void); int main(void) { spin(); }");
  const auto user = as_ordinary_user();
  if (user.empty()) GTEST_SKIP() << "needs an ordinary user who may record";
  output_of("cc -O2 -shared -fPIC leaf.c -o leaf.so && cc -O0 app.c ./leaf.so -o app\n" + user +
            "sh -c './app & sleep 0.2; mv leaf.so gone.so; rm -f gone.so\n"
            "perfhost record -q -e cpu-clock:u --call-graph auto -p $! sleep 0.2; kill $!'");
  expect_stacks(FoldedStacks(lines_of(user + FoldedStacks::command)), ".",
                "^\\[cut: no unwinding rules\\];");
}

TEST_F(WholeStacks, HaveNoBlankInAFileNameForFoldersToStumbleOn) {
  output_of("cp $(which awkward-stacks) 'my program'");
  stack_of("'./my program' large", "auto,8192");
  const auto text = output_of("perfhost script");
  EXPECT_THAT(text, HasSubstr("8192 bytes]+0x0 ([cut])\n"));
  EXPECT_THAT(text, HasSubstr("/my\\040program)\n"));
}

TEST_F(WholeStacks, AreOrdinaryCallChainsToPerf) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  EXPECT_THAT(stack_of("awkward-stacks deep 200", "auto", "perf"),
              StartsWith("leaf caller " + recursion(200) + "main "));
  EXPECT_THAT(output_of("perf evlist -v"), Not(HasSubstr("STACK_USER")));
  EXPECT_EQ(stack_of("awkward-stacks large", "auto,8192", "perf"),
            "leaf caller large_frame [cut: stack copy of 8192 bytes] ");
}

TEST_F(WholeStacks, PassThroughTheVdsoAndPltStubs) {
  output_of("perfhost record -q -e cpu-clock:u --call-graph auto awkward-stacks clock 300");
  EXPECT_GT(samples_by("dso")["[vdso]"], 100);
  EXPECT_EQ(output_of("perfhost script -F ip,sym,dso | awk -v RS= '/vdso|@plt| spin / && !/ work "
                      ".* main .* _start /'"),
            "");
}

std::string word(std::uint64_t value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

class ForeignStacks : public Sandbox {};

TEST_F(ForeignStacks, OfAarch64AreUnwoundAnywhere) {
  for (const std::string flags : {"-fomit-frame-pointer", "-fno-omit-frame-pointer",
                                  "-fomit-frame-pointer -mbranch-protection=pac-ret"}) {
    const auto saved = run(
        "clang --target=aarch64-linux-gnu -O2 -nostdlib -static -fuse-ld=lld "
        "-Wl,-e,start,--image-base=0x200000,-z,separate-loadable-segments "
        "-fasynchronous-unwind-tables -Wl,--eh-frame-hdr " +
        flags + " $SOURCE/tests/support/programs/own_stack_aarch64.c -o arm && qemu-aarch64 arm");
    if (saved.status != 0) GTEST_SKIP() << "needs clang, lld and qemu-user: " << saved.err;
    constexpr std::size_t registers_size = 33 * sizeof(std::uint64_t);
    const auto stack = saved.out.substr(registers_size);
    SyntheticRecording recording;
    recording.text_feature(6, "aarch64");
    recording.map(0, 1, 0x200000, 0x100000, folder / "arm");
    // An id, an address, a thread, a time, a CPU and a period come first.
    recording.record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
                     word(100) + saved.out.substr(registers_size - 8, 8) + word(0x100000001) +
                         word(1) + word(0) + word(1) + word(PERF_SAMPLE_REGS_ABI_64) +
                         saved.out.substr(0, registers_size) + word(stack.size()) + stack +
                         word(stack.size()));
    auto file = recording.file();
    auto* attributes =
        reinterpret_cast<perf_event_attr*>(file.data() + recording.data_offset() - 128 - 16);
    attributes->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes->sample_regs_user = (std::uint64_t{1} << 33) - 1;
    write("perf.data", file);
    EXPECT_THAT(output_of("perfhost script -F ip,sym | awk 'NF { printf \"%s \", $2 }'"),
                StartsWith("leaf middle outer start "))
        << flags;
  }
}

}  // namespace
}  // namespace perfhost::test
