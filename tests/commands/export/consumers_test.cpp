// Each format is read by the program that it is for, which must show the costs that `report` does.
#include <nlohmann/json.hpp>
#include <sstream>

#include "known_recording.hpp"
#include "support/namesakes.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;
using ::testing::Pair;
using ::testing::Values;

using Cost = std::pair<long, long>;  // Self, and with callees.
using Costs = std::map<std::string, Cost>;

constexpr auto node_modules = "$SOURCE/config/javascript/node_modules";

class Consumer : public KnownRecording, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const std::map<std::string, std::string> needs = {
        {"pprof", "go tool -n pprof"},
        {"callgrind", "command -v callgrind_annotate"},
        {"firefox", std::string("node -v && ls ") + node_modules + "/.bin/profiler-cli"}};
    const auto found = needs.find(GetParam());
    const auto need = found != needs.end()
                          ? found->second
                          : std::string("node -v && ls ") + node_modules + "/speedscope";
    if (run(need).status != 0) GTEST_SKIP() << "this fails: " << need;
  }

  Costs seen(const std::string& options) const {
    output_of("perfhost export -o out.json --format " + GetParam() + " " + options);
    if (GetParam() == "pprof") {
      return parse(
          "go tool pprof -top -nodefraction=0 out.json | "
          R"(sed -nE 's/ \((partial-)?inline\)$//; s/([0-9])ns /\1 /g; )"
          R"(s/^ *([0-9]+) +\S+% +\S+% +([0-9]+) +\S+% +/\1 \2 /p')");
    }
    if (GetParam() == "callgrind") return in_callgrind();
    if (GetParam() == "firefox") return in_firefox();
    return parse(std::string("node $SOURCE/tests/commands/export/speedscope.mjs ") + node_modules +
                 "/speedscope out.json");
  }

 private:
  Costs parse(const std::string& command) const {
    const auto outcome = run(command);
    EXPECT_EQ(outcome.err, "") << command;
    Costs costs;
    for (const auto& line : content_lines(outcome.out)) {
      std::istringstream words(line);
      Cost cost;
      std::string name;
      std::getline(words >> cost.first >> cost.second >> std::ws, name);
      costs[name].first += cost.first;
      costs[name].second += cost.second;
    }
    return costs;
  }

  Costs in_callgrind() const {
    const auto column = [](const std::string& inclusive, const std::string& cells) {
      return "callgrind_annotate --auto=no --threshold=100 --show-percs=no --inclusive=" +
             inclusive + " out.json | sed -nE 's/^ *([0-9]+),([0-9]{3})/\\1\\2/; " +
             "s/ \\[+[^[]*\\]$//; s/^ *([0-9]+) +[^ :]+:(.*)/" + cells + " \\2/p'";
    };
    return parse(column("no", "\\1 0") + " && " + column("yes", "0 \\1"));
  }

  // `profiler-cli load` gives its daemon only half a second to start, so this starts it.
  Costs in_firefox() const {
    const auto listings = output_of(
        std::string("export PROFILER_CLI_SESSION_DIR=$PWD/s PROFILER_CLI_NO_SYMBOLICATE=1\n") +
        "PATH=" + node_modules + R"(/.bin:$PATH
        profiler-cli --daemon out.json --session test >&2 &
        trap "kill $!; wait $!; true" EXIT
        # A client that comes before the socket takes the session for dead, and removes it.
        until [ -S s/test.sock ]; do kill -0 $! || exit; sleep 0.05; done
        for thread in $(seq 0 $(($(grep -c '"processName"' out.json) - 1))); do
          until profiler-cli thread functions --session test --thread t-$thread --limit 0 --json; do
            kill -0 $! && ((++tries < 200)) || exit
          done
        done)");
    Costs costs;
    for (std::istringstream stream(listings); (stream >> std::ws).good();) {
      nlohmann::json listing;
      stream >> listing;
      for (const auto& function : listing.at("functions")) {
        auto& cost = costs[function.at("name")];
        cost.first += function.at("selfSamples").get<long>();
        cost.second += function.at("totalSamples").get<long>();
      }
    }
    return costs;
  }
};

TEST_P(Consumer, ShowsKnownCostsAndAnAwkwardName) {
  // Firefox counts samples, and a trace microseconds.
  if (GetParam() == "trace-event") write("perf.data", recording(1'000'000).file());
  const long unit = GetParam() == "firefox" ? 1 : GetParam() == "trace-event" ? 1000 : 10;
  const auto cost = [&](long self, long total) { return Cost(self * unit, total * unit); };
  const std::string odd =
      GetParam() == "folded" ? R"(x'"\:DROP TABLE samples:--</script>)" : awkward_name;
  EXPECT_THAT(seen("-e cycles"), IsSupersetOf(Costs{{"main", cost(0, 11)},
                                                    {"parse", cost(3, 8)},
                                                    {"copy", cost(7, 7)},
                                                    {"draw", cost(0, 2)},
                                                    {odd, cost(1, 1)}}));
}

// A trace has times, and no counts of events.
using CountingConsumer = Consumer;

TEST_P(CountingConsumer, AgreesWithReportOnARealProgram) {
  if (output_of("uname -m") != "x86_64\n" ||
      run("perfhost record -e page-faults:u -c 1 --call-graph dwarf,2048 tree-optimised").status !=
          0) {
    GTEST_SKIP() << "stacks cannot be recorded here";
  }
  const auto plain = seen("--no-inline");
  long whole = 0;
  for (const auto& [name, cost] : plain) whole += cost.first;
  for (const auto& [row, samples] : samples_by("sym")) {
    whole -= samples;
    if (row.find("] tree::") != row.npos) {
      EXPECT_THAT(plain, Contains(Pair(row.substr(4), Pair(samples, ::testing::_))));
    }
  }
  EXPECT_EQ(whole, 0);
  EXPECT_THAT(seen(""), IsSupersetOf(Costs{{"tree::touch", {400, 400}},
                                           {"tree::left", {0, 300}},
                                           {"tree::right", {0, 150}},
                                           {"tree::relay", {0, 100}},
                                           {"tree::poke", {50, 50}}}));
}

TEST_P(CountingConsumer, KeepsNamesakesApartAndAnInlinedFunctionWhole) {
  if (run("perfhost record -e faults:u true").status != 0) GTEST_SKIP() << "cannot record here";
  output_of(record_namesakes("."));
  EXPECT_THAT(seen(""), IsSupersetOf(Costs{{"work(int)", {110, 110}},
                                           {"work(double)", {70, 70}},
                                           {"helper (left.c)", {50, 50}},
                                           {"helper (right.c)", {30, 30}},
                                           {"step (left.c)", {12, 12}},
                                           {"scale(double)", {3, 3}},
                                           {"hash", {60, 60}},
                                           {"mixed", {5, 54}}}));
  if (GetParam() == "pprof") {  // No other has tags.
    EXPECT_THAT(
        output_of("go tool pprof -top -tagfocus=thread=second out.json"),
        HasSubstr("accounting for " + std::to_string(samples_by("comm").at("second")) + ","));
  }
}

std::string name_of(const ::testing::TestParamInfo<std::string>& format) {
  return format.param.substr(0, format.param.find('-'));
}

INSTANTIATE_TEST_SUITE_P(Export, Consumer,
                         Values("pprof", "callgrind", "firefox", "speedscope", "folded",
                                "trace-event"),
                         name_of);
INSTANTIATE_TEST_SUITE_P(Export, CountingConsumer,
                         Values("pprof", "callgrind", "firefox", "speedscope", "folded"), name_of);

}  // namespace
}  // namespace perfhost::test
