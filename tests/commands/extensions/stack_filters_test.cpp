#include "known_stacks.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::IsEmpty;

class StackFilters : public KnownStacks {
 protected:
  Lines shares(const std::string& options) const {
    return lines_of(extended + "report --stdio -g none -s sym " + options);
  }
};

TEST_F(StackFilters, FocusKeepsStacksWithAMatchAndSharesStayOfAll) {
  EXPECT_THAT(shares("--no-children --focus ars"),
              ElementsAre("25.00% [k] copy", "15.00% [k] parse"));
  EXPECT_THAT(shares("--no-children --focus ars --percentage relative"),
              ElementsAre("62.50% [k] copy", "37.50% [k] parse"));
}

TEST_F(StackFilters, AFrameWithoutAFileMatchesByItsNameAlone) {
  write("in", "main;download;parse 6\nmain;render 4\n");
  EXPECT_THAT(lines_of("perfhost export -i in --format folded --focus own"),
              ElementsAre("main;download;parse 6"));
}

// Frames that a filter or an importer has named have addresses that are never shown.
TEST_F(StackFilters, AWildAddressIsNotTakenForAMadeUpOne) {
  SyntheticRecording recording;
  recording.with_stacks = true;
  recording.sample({.time = 1, .ip = 0x1000, .callers = {0x7e77'd6b1'0000'0006}});
  write("perf.data", recording.file());
  EXPECT_THAT(lines_of("perfhost script -F ip"), Contains("7e77d6b100000006"));
}

TEST_F(StackFilters, IgnoreDropsStacksWithAMatch) {
  EXPECT_THAT(shares("--no-children --ignore 'walk|draw'"),
              ElementsAre("25.00% [k] copy", "20.00% [k] idle", "15.00% [k] parse"));
}

TEST_F(StackFilters, HideChargesTheCallerAndDropsAnEmptyStack) {
  EXPECT_THAT(shares("--no-children --hide 'copy|idle'"),
              ElementsAre("40.00% [k] parse", "30.00% [k] walk", "10.00% [k] draw"));
  EXPECT_THAT(folded("--hide 'walk|parse'"),
              ElementsAre("idle 4", "main 3", "main;copy 11", "main;draw;copy 2"));
}

TEST_F(StackFilters, IgnoreCalleesCutsAtTheOutermostMatch) {
  EXPECT_THAT(
      folded("--ignore-callees 'walk|draw'"),
      ElementsAre("idle 4", "main;draw 2", "main;parse 3", "main;parse;copy 5", "main;walk 6"));
  EXPECT_EQ(samples_by("sym", "--ignore-callees main"),
            (Counts{{"[k] main", 16}, {"[k] idle", 4}}));
}

TEST_F(StackFilters, ChildrenAndChainsAreOfTheFilteredStacks) {
  EXPECT_THAT(
      shares("--children --focus copy --hide 'walk|draw'"),
      ElementsAre("65.00% 65.00% [k] copy", "65.00% 0.00% [k] main", "25.00% 0.00% [k] parse"));
  EXPECT_THAT(lines_of("perfhost report --stdio --no-children -s sym -g folded,0,caller,count "
                       "--focus walk --hide walk"),
              ElementsAre("30.00% [k] copy", "6 main;copy"));
}

TEST_F(StackFilters, PatternsArePerlsAndUnanchored) {
  EXPECT_THAT(folded(R"(--focus '(?i)^\w{2}LE$')"), ElementsAre("idle 4"));
  EXPECT_THAT(folded("--focus '^ars'"), IsEmpty());
}

TEST_F(StackFilters, ThoseThatChooseSeeTheRecordedStack) {
  for (const auto* options : {"--focus draw --hide draw", "--hide draw --focus draw"})
    EXPECT_THAT(folded(options), ElementsAre("main;copy 2"));
  EXPECT_THAT(folded("--ignore-callees main --ignore copy"), ElementsAre("idle 4", "main 3"));
}

TEST_F(StackFilters, ThoseThatRewriteFollowTheCommandLine) {
  EXPECT_THAT(folded("--focus draw --hide draw --ignore-callees draw"), ElementsAre("main;copy 2"));
  EXPECT_THAT(folded("--focus draw --ignore-callees draw --hide draw"), ElementsAre("main 2"));
}

TEST_F(StackFilters, EachUseCounts) {
  EXPECT_THAT(folded("--focus parse --focus copy"), ElementsAre("main;parse;copy 5"));
  EXPECT_THAT(folded("--ignore parse --ignore walk --hide main --hide copy"),
              ElementsAre("draw 2", "idle 4"));
}

TEST_F(StackFilters, OtherFiltersSeeTheRewrittenSample) {
  EXPECT_THAT(folded("--hide copy --symbols parse"), ElementsAre("main;parse 8"));
}

TEST_F(StackFilters, ScriptPrintsTheFilteredStacks) {
  EXPECT_THAT(lines_of("perfhost script -F ip,sym --focus draw --hide main | awk '{print $2}'"),
              ElementsAre("copy", "draw", "copy", "draw"));
  EXPECT_THAT(lines_of("perfhost script -G -F ip,sym --ignore 'parse|idle|walk' --ignore-callees "
                       "draw | awk '{print $2}'"),
              ElementsAre("draw", "draw"));
}

TEST_F(StackFilters, ThePageHasTheFilteredStacks) {
  if (run("command -v python3").status != 0) GTEST_SKIP() << "python3 is not installed";
  write("unpack.py", R"(import base64, re, sys, zlib
for text in re.findall(b'[>"](e[A-Za-z0-9+/]{20,})=*[<"]', open("page.html", "rb").read()):
    sys.stdout.buffer.write(zlib.decompress(base64.b64decode(text + b"=="))))");
  EXPECT_THAT(output_of("perfhost export -o page.html --focus copy --ignore draw --hide walk "
                        "--ignore-callees parse && python3 unpack.py"),
              AllOf(HasSubstr("\"parse\""), HasSubstr("\"copy\""), Not(HasSubstr("\"idle\"")),
                    Not(HasSubstr("\"draw\"")), Not(HasSubstr("\"walk\""))));
}

TEST_F(StackFilters, DiffFiltersBothSides) {
  write("new.data", recording(25));
  EXPECT_THAT(lines_of("perfhost diff -s sym --focus parse --hide copy perf.data new.data"),
              ElementsAre("40.00% +30.00% [k] parse"));
}

TEST_F(StackFilters, ImportedProfilesAreFilteredToo) {
  write("a.folded", "main;parse;copy 5\nmain;draw 2\n");
  EXPECT_THAT(folded("-i a.folded --focus copy --hide parse"),
              ElementsAre(::testing::EndsWith("main;copy 5")));
}

TEST_F(StackFilters, WithoutStacksTheSampledFunctionIsTheStack) {
  SyntheticRecording flat;
  flat.function(0x1000, "left");
  flat.function(0x2000, "right");
  flat.sample({.time = 1, .ip = 0x1000, .in_kernel = true});
  flat.sample({.time = 2, .ip = 0x2000, .in_kernel = true});
  write("perf.data", flat.file());
  EXPECT_THAT(shares("--focus left"), ElementsAre("50.00% [k] left"));
  EXPECT_THAT(shares("--hide left"), ElementsAre("50.00% [k] right"));
}

TEST_F(StackFilters, ABadPatternIsAMistakeInItsOption) {
  for (const std::string option : {"--focus", "--ignore", "--hide", "--ignore-callees"}) {
    const auto outcome = run("perfhost report " + option + " 'a('");
    EXPECT_EQ(outcome.status, 129);
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr(option + ":"), HasSubstr("'a(' is no regular expression")));
    expect_failure("perfhost script " + option + " ''", "expected a regular expression");
  }
}

TEST_F(StackFilters, APluginMakesFrames) {
  EXPECT_THAT(folded("--focus draw --add-root all --replace-leaf leaf"),
              ElementsAre("all;main;draw;leaf 2"));
  EXPECT_THAT(shares("--no-children --replace-leaf leaf"),
              ElementsAre(::testing::MatchesRegex("100.00% .*leaf")));
}

TEST_F(StackFilters, APluginChooses) {
  EXPECT_THAT(folded("--hide 'main|walk' --deep"),
              ElementsAre("copy 6", "draw;copy 2", "parse;copy 5"));
}

TEST_F(StackFilters, AnIdThatDoesNotExistIsThePluginsFault) {
  expect_failure(extended + "report --invent", "stack filter 'invent'");
}

TEST_F(StackFilters, TheExampleCollapsesRecursion) {
  EXPECT_THAT(folded("--collapse --focus walk"), ElementsAre("main;walk;copy 6"));
}

// 300 faults in main > fill > touch, where touch is inlined from another file.
class InlinedStacks : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    write("pages.h",
          "static inline __attribute__((always_inline)) void touch(volatile char* at) { *at = 1; "
          "}\n");
    write("prog.c", R"(#include <sys/mman.h>
#include <unistd.h>
#include "pages.h"
void fill(char* at, long page) { for (int count = 0; count < 300; ++count) touch(at + count * page); }
int main(void) {
  char* at = mmap(0, 300 * getpagesize(), PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(at, 300 * getpagesize(), MADV_NOHUGEPAGE);
  fill(at, getpagesize());
})");
    output_of(
        "gcc -g -O0 prog.c -o subject && perfhost record -e faults:u -c 1 --call-graph fp "
        "./subject");
  }

  Lines folded(const std::string& options) const {
    return lines_of("perfhost export -q --format folded " + options +
                    " | sed 's/.*;main/main/; s/_\\[i\\]//g'");
  }
};

TEST_F(InlinedStacks, AnInlinedFunctionIsAFrameOfItsOwn) {
  EXPECT_THAT(folded("--focus '^touch$'"), ElementsAre("main;fill;touch 300"));
  EXPECT_THAT(folded("--focus '^touch$' --hide '^touch$'"), ElementsAre("main;fill 300"));
  EXPECT_THAT(folded("--focus '^touch$' --hide '^fill$'"), ElementsAre("main;touch 300"));
  EXPECT_THAT(folded("--focus '^touch$' --ignore-callees '^fill$'"), ElementsAre("main;fill 300"));
  EXPECT_THAT(folded("--ignore '^touch$'"), Not(Contains(HasSubstr("touch"))));
}

TEST_F(InlinedStacks, ScriptPrintsWhatIsLeftOfAnAddress) {
  const auto count = [&](const std::string& options, const std::string& name) {
    return std::stoi(output_of("perfhost script -F ip,sym --focus '^touch$' " + options +
                               " | awk '$2 == \"" + name + "\" { ++n } END { print +n }'"));
  };
  EXPECT_EQ(count("--hide '^touch$'", "fill"), 300);
  EXPECT_EQ(count("--hide '^touch$'", "touch"), 0);
  EXPECT_EQ(count("--hide '^fill$'", "touch"), 300);
  EXPECT_EQ(count("-G --hide '^touch$'", "fill"), 300);
}

TEST_F(InlinedStacks, APatternMatchesTheSourceFileAndTheBinary) {
  EXPECT_THAT(folded(R"(--focus 'pages\.h$' --hide 'pages\.h$')"), ElementsAre("main;fill 300"));
  EXPECT_THAT(folded("--focus '/subject$'"), Contains("main;fill;touch 300"));
  EXPECT_THAT(folded("--hide '/subject$'"), Not(Contains(HasSubstr("fill"))));
  EXPECT_THAT(folded("--ignore-callees '/subject$'"), Contains("main;fill;touch 300"));
}

TEST_F(InlinedStacks, AKeySeesInlinedFrames) {
  EXPECT_EQ(samples_by("by_reference", "", extended).at("fill"), 300);
}

}  // namespace
}  // namespace perfhost::test
