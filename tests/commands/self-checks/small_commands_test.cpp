// test's workloads and ways to run, `check feature` and `kallsyms`.
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::Each;
using testing::EndsWith;
using testing::Key;

using Workloads = LiveSandbox;
using WaysToCheck = LiveSandbox;
using SmallCommands = Sandbox;

TEST_F(Workloads, SpendTheirTimeInTheFunctionsThatPerfsScriptsLookFor) {
  output_of(R"(for name in noploop thloop leafloop sqrtloop datasym; do
    perfhost record -N -e cpu-clock:u -F 4000 --call-graph fp -o $name perfhost test -w $name & done
    perfhost record -N -e cpu-clock:u -F 4000 -o brstack perfhost test -w brstack 10000000; wait)");
  for (const std::string name : {"noploop", "sqrtloop", "datasym"})
    EXPECT_THAT(samples_by("sym", "--no-children -g none -i " + name),
                Contains(Key("[.] " + name)));
  EXPECT_THAT(samples_by("sym", "-i brstack"), Contains(Key("[.] brstack_bench")));
  EXPECT_THAT(output_of("perfhost script -i leafloop -F ip,sym | tr -d '\\n'"),
              ContainsRegex(" leaf\\s+\\w+ parent\\s+\\w+ leafloop"));
  EXPECT_EQ(output_of("perfhost script -i thloop -G -F tid,ip,sym | "
                      "awk '/ test_loop$/ { print $1 }' | sort -u | wc -l"),
            "2\n");
}

TEST_F(Workloads, TakeOneNumber) {
  output_of("perfhost test -w noploop 0 && perfhost test -w landlock");
  expect_failure("perfhost test -w noploop soon", "expected a number, not 'soon'");
  expect_failure("perfhost test -w landlock 1", "'1' is an argument too many for landlock");
  expect_failure("perfhost test -w noplop", "Did you mean: noploop");
}

TEST_F(WaysToCheck, SymbolsListsThoseOfTheWorkloadsOrOfAnotherFile) {
  const auto own = output_of("perfhost test -vv -F Symbols");
  for (const std::string name : {"noploop", "test_loop", "leafloop", "brstack_bench", "buf1"})
    EXPECT_THAT(own, HasSubstr(" " + name + "\n"));
  const auto other = output_of("perfhost test -v --dso $(which known-counts) Symbols");
  EXPECT_THAT(other, ContainsRegex("[0-9a-f]+-[0-9a-f]+ g main\n"));
  EXPECT_THAT(other, Not(HasSubstr("noploop")));
  EXPECT_THAT(run("perfhost test --dso /etc/passwd Symbols").out,
              HasSubstr("FAILED! (/etc/passwd is not a readable ELF file)"));
}

TEST_F(WaysToCheck, ObjdumpGivesASecondOpinion) {
  EXPECT_THAT(output_of("perfhost test -v --objdump objdump 'object code'"),
              HasSubstr("the bytes that objdump shows: "));
  EXPECT_THAT(run("perfhost test --objdump true 'object code'").out,
              HasSubstr("FAILED! (the bytes that objdump shows: got , expected "));
}

TEST_F(WaysToCheck, InParallelTheLinesAndTheStatusAreTheSame) {
  const auto in_turn = lines_of("perfhost test -p -S 1 2 3 12 23");
  EXPECT_THAT(in_turn, Each(EndsWith(": Ok")));
  EXPECT_EQ(lines_of("perfhost test -p 1 2 3 12 23"), in_turn);
  EXPECT_EQ(run("perfhost test -p --dso nothing 1 23").status, 1);
  expect_failure("perfhost test -p -F", "cannot be combined");
}

// The first check's objdump waits until it sees the second check's process, or its remains.
TEST_F(WaysToCheck, InParallelTwoRunAtOnce) {
  write("objdump", R"(#!/bin/sh
    parent() { sed -n 's/^PPid:\s*//p' /proc/$1/status; }
    top=$(parent $(parent $PPID))
    count() { grep -ls "^PPid:\s*$top$" /proc/[0-9]*/status | wc -l; }
    for try in $(seq 1000); do [ $(count) -lt 2 ] || break; sleep 0.01; done
    count >$HOME/children
    exec /usr/bin/objdump "$@")");
  output_of("chmod +x objdump; perfhost test -p --objdump ./objdump 18 23");
  EXPECT_EQ(read("children"), "2\n");
}

TEST_F(SmallCommands, CheckFeatureAnswersByItsStatus) {
  EXPECT_THAT(
      lines_of("perfhost check feature ZSTD,HAVE_LIBELF_SUPPORT"),
      ElementsAre("zstd: [ on ] # HAVE_ZSTD_SUPPORT", "libelf: [ on ] # HAVE_LIBELF_SUPPORT"));
  EXPECT_EQ(output_of("perfhost check feature -q libtraceevent; perfhost check -q feature aio"),
            "");
  const auto lacking = run("perfhost check feature zstd,libopencsd");
  EXPECT_EQ(lacking.status, 1);
  EXPECT_THAT(lacking.out, HasSubstr("libopencsd: [ OFF ]"));
  expect_failure("perfhost check feature zsdt", "Did you mean: zstd");
  expect_failure("perfhost check feature", "name a feature");
  expect_failure("perfhost check", "say what to check");
}

TEST_F(SmallCommands, CheckFeatureFollowsWhatIsInstalled) {
  output_of(
      "mkdir -p bin lib/perfhost/plugins && cp $BUILD/bin/perfhost bin && "
      "ln -s $BUILD/lib/perfhost/plugins/help.so lib/perfhost/plugins");
  EXPECT_EQ(run("perfhost check feature syscall_table").status, 0);
  EXPECT_THAT(run("bin/perfhost check feature syscall_table").out, HasSubstr("[ OFF ]"));
}

TEST_F(SmallCommands, KallsymsGivesEverySymbolOfAName) {
  write("kallsyms",
        "ffffffff81000000 T alias\nffffffff81000000 T first\nffffffff81000040 t twice\n"
        "ffffffff81000050 T last\nffffffffc0001020 t after\t[disk]\n"
        "ffffffffc0001000 t twice\t[disk]\n");
  const std::string command = "PROCFS_PATH=$PWD perfhost kallsyms ";
  EXPECT_EQ(output_of(command + "alias absent"),
            "alias: [kernel] [kernel.kallsyms] 0xffffffff81000000-0xffffffff81000040 "
            "(0xffffffff81000000-0xffffffff81000040)\nabsent: not found\n");
  EXPECT_THAT(
      lines_of(command + "--format csv twice last"),
      ElementsAre("symbol,module,start,size", "twice,[kernel],0xffffffff81000040,16",
                  "twice,[disk],0xffffffffc0001000,32", "last,[kernel],0xffffffff81000050,4016"));
  write("kallsyms", "0000000000000000 T first\n");
  expect_failure(command + "first", "the kernel hides its addresses");
  expect_failure(command, "name a symbol");
}

}  // namespace
}  // namespace perfhost::test
