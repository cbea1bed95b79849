#include "runtimes.hpp"

namespace perfhost::test {
namespace {

// From the root of the main thread to the body of the program.
const std::string loaded = R"(^_start;.*;Module\._compile;\(top level [a-z]+\.js\);)";
// What is no JavaScript function may follow, such as the compiler or the collector.
const std::string then_native = "([^;]*(::|__)[^;]*;.*)?$";
// Such a stack says what it lacks.
const std::string incomplete = R"(\[unknown JavaScript|\[inlined calls unknown|\[cut)";
const std::string recorder = "perfhost record -q -e cpu-clock:u --call-graph auto ";

class Node : public RuntimeTest {
 protected:
  void SetUp() override {
    RuntimeTest::SetUp();
    if (IsSkipped()) return;
    if (run("test $(uname -m) = x86_64").status != 0) GTEST_SKIP() << "only x86-64 is supported";
    if (is_system() && run("node --version").status != 0) GTEST_SKIP() << "needs node";
    copy_program("node/.");
  }

  FoldedStacks record(const std::string& arguments, const std::string& before = "") const {
    in_runtime(before + recorder + "-F 2000 -- node " + arguments + " && chown $(id -u) perf.data");
    return stacks();
  }

  Counts javascript_lines() const { return samples_by("sym,srcline", "--dsos '[node]'"); }

  bool has_maglev() const {
    return in_runtime("node --v8-options").find("default: --maglev\n") != std::string::npos;
  }

  // Only the optimising compilers that `flags` asks for.
  std::string without_optimizers(const std::string& flags) const {
    return "--no-opt " + std::string(has_maglev() ? "--no-maglev " : "") + flags;
  }

  // No caller is lost or made up, and no frame is there twice.
  void expect_calls(const std::string& flags, const std::string& before = "") const {
    const auto all = record(flags + " calls.js", before);
    const auto whole = all.without(incomplete);
    const std::string callees = R"((outer;(Point;|middle;(leaf;(Math\.imul;)?)?)?)?)";
    expect_stacks(whole, ";(drive|outer|Point|middle|leaf);",
                  loaded + "drive;" + callees + then_native, 0, 200);
    EXPECT_GE(whole.with(";leaf;").samples(), 50) << whole;
    expect_stacks(all, ";drive;|^\\[cut", "^_start;", 0.01);

    auto lines = javascript_lines();
    // A call that is not inlined spends about as long on its first line as in its body.
    EXPECT_GT(lines["[.] leaf|calls.js:4"], lines["[.] leaf|calls.js:3"] / 2 + 20)
        << ::testing::PrintToString(lines);
    EXPECT_THAT(output_of("perfhost script -F ip,sym,srcline --symbols leaf"),
                ::testing::ContainsRegex("leaf[^\n]*\n *calls.js:4[^\n]*\n[^\n]*middle[^\n]*\n"
                                         " *calls.js:7[^\n]*\n[^\n]*outer[^\n]*\n *calls.js:15"));
  }

  static long count_others_callees(const FoldedStacks& all) {
    long count = 0;
    for (const char kind : std::string("0123456")) {
      const auto named = [&](const char* role) { return role + std::string(1, kind) + ";"; };
      count += all.without(incomplete)
                   .with(named(";(made|leaf)_"))
                   .without(named(";via_") + named("made_") + "(" + named("leaf_") + ")?(Array;)?" +
                            then_native)
                   .samples();
    }
    return count;
  }

  void expect_server(const std::string& before) const {
    in_runtime(before + "node server.js & until test -e ready; do sleep 0.05; done; " +
               "pid=$(pgrep -P $! || echo $!); " + recorder + "-p $pid -- sleep 1; " +
               "status=$?; kill -9 $pid; wait; exit $status");
    const auto main_thread = stacks().without(";start_thread;");
    expect_stacks(main_thread, ".", loaded + "serve;", 0.01, 50);
    expect_stacks(main_thread, ".", ";serve;handle;", 0.05, 50);
  }
};

TEST_P(Node, NamesInterpretedFunctions) { expect_calls(without_optimizers("--no-sparkplug")); }

TEST_P(Node, NamesBaselineFunctions) { expect_calls(without_optimizers("--sparkplug")); }

TEST_P(Node, NamesOptimizedFunctions) { expect_calls("--no-turbo-inlining"); }

TEST_P(Node, NamesInlinedFunctions) {
  expect_calls("");
  if (has_maglev() && !is_system()) expect_calls("--no-turbofan");
}

TEST_P(Node, ShowsNoFrameTwiceWithItsOwnFlags) {
  const std::string copies = "--no-sparkplug --interpreted-frames-native-stack --perf-prof";
  expect_calls(without_optimizers(copies));
  expect_calls("--perf-prof");
}

TEST_P(Node, GivesShortCallsTheirShares) {
  const auto truth = content_lines(in_runtime(recorder + "-- node shares.js"));
  const auto timed = stacks().with(";(small|medium|large);");
  ASSERT_EQ(truth.size(), 3U);
  for (const auto& line : truth) {
    const auto name = line.substr(0, line.find(' '));
    const auto samples = static_cast<double>(timed.with(";" + name + ";").samples());
    EXPECT_NEAR(100 * samples / static_cast<double>(timed.samples()),
                std::stod(line.substr(name.size())), 3)
        << name;
  }
}

TEST_P(Node, NamesEachKindOfFunction) {
  const auto all = record("features.js").without(incomplete);
  const std::string repeat = loaded + "main;repeat;";
  const std::string anonymous = repeat + R"(\(anonymous features\.js:[0-9]+:10\);)";
  const std::vector<std::pair<std::string, std::string>> kinds = {
      {"parse;spin;", anonymous + R"(Parser\.parse;spin;)"},
      {"run;spin;", anonymous + R"(Legacy\.run;spin;)"},
      {";generate;", anonymous + R"(Generator\.prototype\.next;generate;)"},
      {";größe;", repeat + "größe;"},
      {";compare;", repeat + R"(sorting;Array\.prototype\.sort;compare;)"},
      {"JsonStringi.*", R"(;JSON\.stringify;)"},
      {";matching;.*regular expression", repeat + R"(matching;RegExp\.prototype\.test;)"},
      {R"(\[WebAssembly\];)", repeat + R"(counting;\[WebAssembly\];)"},
      {";resumed;repeat;spin;", "^_start;"},
      {";imported;", "^_start;.*;repeat;imported;"},
      {";inWorker;repeat;spin;", "start_thread;"},
      {";inChild;", loaded + "inChild;"}};
  for (const auto& [some, whole] : kinds) expect_stacks(all, some, whole, 0.01, 5);
  EXPECT_EQ(all.with(";repeat;").with("Builtins_").samples(), 0) << all.with("Builtins_");
  EXPECT_GT(javascript_lines()["[.] imported|a module.mjs:3"], 10);
}

TEST_P(Node, FollowsCallsToAnAddOnAndBack) {
  output_of("cc -O1 -fomit-frame-pointer -shared -fPIC addon.c -o addon.node");
  const auto all = record("addon.js").without(incomplete);
  expect_stacks(all, ";native_work;", loaded + "caller;(.*;)?relay;native_work;$");
  expect_stacks(all, ";callback;", loaded + "caller;(.*;)?relay;napi_call_function;.*;callback;");
}

TEST_P(Node, KeepsTheSourceInADataUrlOutOfTheRecording) {
  const auto all = record(
      "--import 'data:text/javascript,function busy() { for (let n = 0; n < 1e6; ++n); }"
      "/*secret*/ while (process.cpuUsage().user < 5e5) busy();' -e 0");
  EXPECT_GT(all.with(";\\(top level data:\\);").samples(), 0) << all;
  EXPECT_NE(run("grep -q secret <(perfhost script -F ip,sym,srcline)").status, 0);
}

TEST_P(Node, NamesClosuresThatTheCollectorMoves) {
  const auto all = record("--max-semi-space-size=1 churn.js");
  EXPECT_EQ(count_others_callees(all), 0) << all;
  for (const char kind : std::string("0123456"))
    EXPECT_GE(all.with(std::string(";made_") + kind).samples(), 10) << all;
  expect_stacks(all, ";via_.;", ";via_.;($|[^[])", 0.05);
}

// Names are read a little after the sample, so one run in 25 has a sample whose script was replaced
// just then.
TEST_P(Node, ForgetsFunctionsThatWereFreed) {
  const auto all = record("--expose-gc churn.js scripts");
  EXPECT_LE(count_others_callees(all), 3) << all;
  EXPECT_GE(all.with(";via_.;(made_|\\[unknown JavaScript)").samples(), 50) << all;
}

TEST_P(Node, AttachesToARunningProcess) { expect_server(""); }

TEST_P(Node, AttachesInOtherNamespaces) {
  const std::string apart = "unshare --pid --mount --fork --mount-proc ";
  if (run(apart + "true").status != 0) GTEST_SKIP() << "needs the right to make namespaces";
  expect_server(apart);
}

TEST_P(Node, WorksForAnOrdinaryUser) {
  const auto as_user = as_ordinary_user();
  if (as_user.empty() || run(as_user + "test -r " + prefix()).status != 0)
    GTEST_SKIP() << "needs root, and a build that others can read";
  expect_calls("", as_user);
}

INSTANTIATE_TEST_SUITE_P(Releases, Node, ::testing::Values("system", "nodejs-26"), Node::name_of);

using UnknownNode = Node;

TEST_P(UnknownNode, GivesNativeFramesAndOneNote) {
  output_of("cc -rdynamic future.c -o future");
  const auto outcome =
      run("perfhost record -e cpu-clock:u --call-graph auto -- "
          "sh -c './future; ./future' 2>&1 | grep JavaScript");
  EXPECT_THAT(content_lines(outcome.out), ElementsAre(HasSubstr("its V8 is 99.1")));
  expect_stacks(stacks(), ";main;", "^_start;");
}

INSTANTIATE_TEST_SUITE_P(Releases, UnknownNode, ::testing::Values("system"), Node::name_of);

}  // namespace
}  // namespace perfhost::test
