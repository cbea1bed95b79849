// What `script` says of the code between branches, of cycles, and of chosen functions.
#include "traced.hpp"

namespace perfhost::test {
namespace {

class Blocks : public Traced {
 protected:
  void write_with_cycles() const {
    PtWriter writer;
    writer.cycles_per_step = 4;
    writer.add_turn(steps);
    write("perf.data", with_one_thread(writer.bytes(), {.config = TraceFormat::cyc}).file());
  }

  // What the sample of the last of so many steps lists, from the oldest of so many branches.
  Lines listing_of(std::size_t count, std::size_t branches) const {
    std::size_t first = count - 1;
    while (branches != 0) branches -= steps[--first].branches() ? 1 : 0;
    Lines lines;
    for (const auto& step : steps.subspan(first, count - first))
      lines.push_back(hex(step.ip) + " " + std::to_string(step.bytes.size()));
    return lines;
  }

  Lines functions_entered(const std::string& options) const {
    return script(options + " | cut -f2- | sed 's/ *$//; s/^ *//'");
  }
};

TEST_F(Blocks, BrstackinsnListsEachInstructionThatRan) {
  steps = steps.first(1000);
  write_whole();
  const std::string listed = R"( | sed -n -E 's/^\t0*([0-9a-f]+)\t.*ilen: ([0-9]+).*/\1 \2/p')";
  const std::string view = "--itrace=i1000il20 -F ip,brstackinsnlen";
  EXPECT_TRUE(same_lines(script(view + listed), listing_of(1000, 20)));
  EXPECT_TRUE(same_lines(script(view + " --max-blocks 3" + listed), listing_of(1000, 4)));
  EXPECT_THAT(script(view), Contains("leaf:"));
  EXPECT_THAT(script("--itrace=i1000il20 -F brstackdisasm"), Contains(HasSubstr(" ret")));
  EXPECT_EQ(script("--itrace=i1000il20 -F brstackinsn --xed"),
            script("--itrace=i1000il20 -F brstackdisasm"));
  expect_failure("perfhost script -F +brstackinsn", "needs all the last branches");
}

TEST_F(Blocks, TheyAreThoseOfPerf) {
  steps = steps.first(1500);
  write_whole();
  // After the last taken branch, perf 6.1 gives up at one that was not taken.
  const std::string closed =
      R"( | awk '!/^\t/ { s = "" } { s = s $0 "\n" } /#/ { printf "%s", s; s = "" }')";
  expect_as_perf("script --itrace=i97il8 -F ip,brstackinsn" + closed);
  expect_as_perf("script --itrace=i97il8 -F ip,brstackinsnlen --max-blocks 2" + closed);
}

TEST_F(Blocks, IpcSharesOutTheCyclesOfTheTrace) {
  write_with_cycles();
  // Each instruction takes four cycles, whichever samples get to tell of them.
  for (const std::string itrace : {"b", "c", "i1i"}) {
    const auto lines = script("-F ipc --itrace=" + itrace);
    EXPECT_GT(lines.size(), 20);
    std::uint64_t total = 0;
    for (const auto& line : lines) {
      const std::uint64_t count = std::stoull(line.substr(line.find('(') + 1));
      ASSERT_EQ(line,
                "IPC: 0.25 (" + std::to_string(count) + "/" + std::to_string(4 * count) + ")");
      total += count;
    }
    EXPECT_LE(total, steps.size());
    EXPECT_GT(total, steps.size() * 9 / 10);
  }
  EXPECT_TRUE(same_lines(script(branch_view), branches_of(steps)));
  // perf has none for the interrupt that ends the trace.
  expect_as_perf("script --itrace=b -F ip,ipc | sed '$d'");
  expect_as_perf("script --itrace=i1i -F ip,ipc");
  write_whole();
  EXPECT_THAT(run("perfhost script -F +ipc").err, HasSubstr("record with -e intel_pt/cyc/"));
}

// perf ends at the first return of a callee, and misses a call that follows at the same depth.
TEST_F(Blocks, GraphFunctionKeepsToFunctionsAndTheirCallees) {
  write_whole();
  Lines expected;
  for (int index = 0; index < 60; ++index) {
    expected.emplace_back("choose");
    if (index % 6 == 4) expected.emplace_back("leaf");
  }
  EXPECT_TRUE(same_lines(functions_entered("--call-trace --graph-function choose"), expected));
  const auto both = functions_entered("--call-ret-trace --graph-function absent,descend");
  EXPECT_EQ(std::ranges::count(both, "descend"), 2 * 71);
  EXPECT_EQ(both.size(), 4 * 71);
  expect_failure("perfhost script --itrace=i --graph-function main", "needs the calls");
}

TEST_F(Blocks, AddrRangeKeepsToCodeAfterAddresses) {
  write_whole();
  const std::uint64_t first = steps[20].ip;
  const std::uint64_t second = steps[1200].ip;
  Lines expected;
  for (const auto& step : steps) {
    if (step.ip - first < 9 || step.ip - second < 9) expected.push_back(hex(step.ip));
  }
  const auto options = "--itrace=i1i -F ip --addr-range 9 -S 0x" + hex(first) + ",0x" + hex(second);
  EXPECT_TRUE(same_lines(script(options), expected));
  expect_as_perf("script " + options);
  expect_failure("perfhost script --addr-range 9 -S main", "takes addresses, and not 'main'");
  expect_failure("perfhost script --addr-range 9", "needs addresses");
}

}  // namespace
}  // namespace perfhost::test
