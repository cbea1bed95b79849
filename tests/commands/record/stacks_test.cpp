// Stacks and shares of tests/support/programs/call_tree.cpp, whose truth is known.
#include <nlohmann/json.hpp>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;

class Stacks : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (output_of("uname -m") != "x86_64\n") GTEST_SKIP() << "only x86-64 stacks can be unwound";
  }

  void record_faults(const std::string& mode, const std::string& program) const {
    output_of("perfhost record -e page-faults:u -c 1 --call-graph " + mode + " " + program);
  }

  // Samples by whole stack, root first, for the stacks that end in the program's own functions.
  Counts stacks(const std::string& options = "") const {
    Counts counts;
    for (const auto& line : lines_of("perfhost report -q --no-children -s dso "
                                     "-g folded,0,caller,count " +
                                     options + " | grep -E ';tree::[^;]*$'")) {
      counts[line.substr(line.find(' ') + 1)] += std::stol(line);
    }
    return counts;
  }

  Counts stacks_from_main(const std::string& options = "") const {
    Counts counts;
    for (const auto& [stack, count] : stacks(options))
      counts[stack.substr(stack.find(";main;") + 1)] += count;
    return counts;
  }

  std::string line_marked(const std::string& mark) const {
    return "call_tree.cpp:" +
           lines_of("grep -n 'LINE: " + mark +
                    "' $SOURCE/tests/support/programs/call_tree.cpp | cut -d: -f1")
               .at(0);
  }

  // The faults come in one burst, so the stack copies are small enough for all to fit the buffer.
  const std::vector<std::pair<std::string, std::string>> builds = {
      {"fp", "tree-fp"},
      {"dwarf,2048", "tree-fp"},
      {"dwarf,2048", "tree-optimised"},
      {"dwarf,2048", "tree-fixed-address"}};
};

TEST_F(Stacks, AreExactWithInlinedFrames) {
  for (const auto& [mode, program] : builds) {
    SCOPED_TRACE(::testing::Message() << mode << " " << program);
    record_faults(mode, program);
    EXPECT_EQ(stacks_from_main(),
              (Counts{{"main;tree::left;tree::touch", 300},
                      {"main;tree::right;tree::relay (inlined);tree::touch", 100},
                      {"main;tree::right;tree::poke (inlined)", 50}}));
    EXPECT_EQ(stacks_from_main("--no-inline"), (Counts{{"main;tree::left;tree::touch", 300},
                                                       {"main;tree::right;tree::touch", 100},
                                                       {"main;tree::right", 50}}));
  }
}

TEST_F(Stacks, HaveTheLinesOfTheirCalls) {
  for (const auto& [mode, program] : builds) {
    SCOPED_TRACE(::testing::Message() << mode << " " << program);
    record_faults(mode, program);
    EXPECT_THAT(output_of("perfhost script -F ip,sym,srcline | sed -E 's/^\t *[0-9a-f]+/\t/'"),
                HasSubstr("\t tree::relay\n  " + line_marked("relay") +
                          " (inlined)\n\t tree::right\n  " + line_marked("right") + "\n\t main\n"));
    EXPECT_EQ(samples_by("srcfile,srcline")["call_tree.cpp|" + line_marked("poke")], 50);
  }
}

TEST_F(Stacks, TimeIsSharedAsTheProgramSpendsIt) {
  for (const auto* how : {"fp tree-fp", "dwarf tree-optimised"}) {
    output_of(std::string("perfhost record -e cpu-clock -F 1000 --call-graph ") + how + " time");
    const auto json = nlohmann::json::parse(output_of("perfhost report --format json -g none"));
    std::map<std::string, double> shares;
    for (const auto& row : json["tables"][0]["rows"]) {
      shares[row["symbol"]] += row["overhead_children"].get<double>();
    }
    EXPECT_NEAR(shares["tree::three_quarters"], 75, 8) << how;
    EXPECT_NEAR(shares["tree::one_quarter"], 25, 8) << how;
    EXPECT_GT(shares["main"], 92) << how;
  }
}

TEST_F(Stacks, ReachTheRootThroughSignalsThreadsAndForks) {
  const auto stack = [](const char* pattern, long count) {
    return ::testing::Contains(::testing::Pair(ContainsRegex(pattern), ::testing::Ge(count)));
  };
  record_faults("dwarf,16384", "tree-optimised signal");
  EXPECT_THAT(stacks(), stack("^_start;.*;main;.*raise.*;tree::on_signal;tree::touch$", 20));
  record_faults("dwarf,2048", "tree-optimised family");
  EXPECT_THAT(stacks(), stack("^(__GI)?_*clone.*;tree::in_thread;tree::touch$", 40));
  EXPECT_THAT(stacks(), stack("^_start;.*;main;tree::in_child;tree::touch$", 60));
}

TEST_F(Stacks, PassThroughTheVdso) {
  output_of("perfhost record -e cpu-clock:u -F 2000 --call-graph dwarf,16384 tree-optimised clock");
  EXPECT_GT(samples_by("dso")["[vdso]"], 0);
  const auto chains = lines_of(
      "perfhost report -q --no-children -s dso -g folded,0,caller | "
      "grep clock_gettime");
  EXPECT_THAT(chains, ::testing::Contains(HasSubstr(";main;tree::read_clock;")));
  EXPECT_THAT(chains, ::testing::Each(HasSubstr("% _start;")));
}

TEST_F(Stacks, PerfUnwindsOurRecordingAndWeUnwindItsOwn) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  record_faults("dwarf,2048", "tree-optimised");
  EXPECT_EQ(
      output_of("perf script --no-inline -F ip,sym | grep -A2 tree::touch | grep -c ' main$'"),
      "400\n");
  output_of("perf record -N -m 512 -e page-faults:u -c 1 --call-graph dwarf,2048 tree-optimised");
  EXPECT_EQ(stacks_from_main()["main;tree::left;tree::touch"], 300);
}

TEST_F(Stacks, DoNotDependOnTheNumberOfThreads) {
  record_faults("dwarf,2048", "tree-optimised family");
  for (const std::string command : {"perfhost report -g graph,0", "perfhost script"}) {
    const auto alone = output_of("PERFHOST_THREADS=1 " + command);
    EXPECT_THAT(alone, HasSubstr("tree::in_child"));
    EXPECT_TRUE(output_of("PERFHOST_THREADS=8 " + command) == alone);
  }
}

}  // namespace
}  // namespace perfhost::test
