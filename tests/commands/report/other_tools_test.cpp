// --objdump and --addr2line. Each run of tree-optimised has 400 faults in tree::touch.
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;

class OtherTools : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    if (run("objdump -v && addr2line -v").status != 0) GTEST_SKIP() << "there are no binutils";
    output_of("perfhost record -q -g -e faults:u -c 1 tree-optimised");
  }

  void write_program(const std::string& name, const std::string& command) const {
    write(name, "#!/bin/sh\n" + command + "\n");
    output_of("chmod +x " + name);
  }
};

TEST_F(OtherTools, ObjdumpSpellsTheSameInstructions) {
  const std::string annotate = "perfhost annotate --no-source tree::touch";
  const std::string costs = " | awk '$2 == \":\" { print $1, $3 }'";
  const auto own = lines_of(annotate + costs);
  ASSERT_GT(own.size(), 3);
  EXPECT_EQ(lines_of(annotate + " --objdump objdump" + costs), own);
  write_program("marking", "objdump \"$@\" | sed 's/\tret/\tback\033/'");
  EXPECT_THAT(output_of(annotate + " --objdump ./marking"),
              AllOf(ContainsRegex("back[^\033]"), ContainsRegex(" <tree::touch[+]0x")));
  expect_failure(annotate + " --objdump false", "false shows none of it");
  expect_failure(annotate + " --objdump absent", "cannot run absent");
}

TEST_F(OtherTools, Addr2lineGivesTheLinesAndInlinedCalls) {
  const std::string chosen = "--symbols tree::touch";
  const auto own = samples_by("sym,srcline", chosen);
  ASSERT_FALSE(own.empty());
  EXPECT_EQ(samples_by("sym,srcline", chosen + " --addr2line addr2line"), own);
  write_program("fixed",
                "while read address; do printf '%s\\n' $address "
                "inner '/a/in.h:7 (discriminator 2)' outer /a/out.c:9; done");
  EXPECT_EQ(samples_by("srcline", "--addr2line ./fixed").count("in.h:7"), 1);
  EXPECT_THAT(output_of("perfhost script -F ip,sym,srcline --addr2line ./fixed"),
              ContainsRegex("inner[^\n]*\n *in.h:7[^\n]*\n[^\n]*tree::touch\n *out.c:9"));
  expect_failure("perfhost report -s srcline --addr2line true", "true gave no source lines");
  expect_failure("perfhost report -s srcline --addr2line absent", "cannot run absent");
}

}  // namespace
}  // namespace perfhost::test
