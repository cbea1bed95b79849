// Exports agree with `report` on a real program with an exec, overloads and inlining. The formats
// that other programs read are in consumers_test.cpp, and the page in tests/commands/page.
#include <nlohmann/json.hpp>
#include <set>

#include "support/namesakes.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using nlohmann::json;
using ::testing::IsSupersetOf;

class Agreement : public LiveSandbox, public ::testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    if (run(std::string("command -v ") + GetParam()).status != 0)
      GTEST_SKIP() << GetParam() << " is not installed";
    output_of(record_namesakes(".", GetParam()));
  }

  // From lines of a number and a name.
  Counts sums(const std::string& command) const {
    Counts all;
    for (const auto& line : lines_of(command)) {
      const auto blank = line.find(' ');
      all[line.substr(blank + 1)] += std::stol(line.substr(0, blank));
    }
    return all;
  }

  Counts leaves(const std::string& options) const {
    return sums("perfhost export --format folded " + options +
                R"( | sed -E 's/.*;(.*) ([0-9]+)$/\2 \1/')");
  }

  json document(const std::string& format) const {
    return json::parse(output_of("perfhost export --format " + format));
  }

  const Counts functions = {{"work(int)", 110},
                            {"work(double)", 70},
                            {"helper (left.c)", 50},
                            {"helper (right.c)", 30},
                            {"step (left.c)", 12},
                            {"step (right.c)", 8},
                            {"scale(int)", 7},
                            {"scale(double)", 3},
                            {"hash", 60},
                            {"(anonymous namespace)::mix", 24},
                            {"mixed", 5},
                            {"finish", 200}};
};

TEST_P(Agreement, EachNamedRowOfTheReportIsAFunctionWithoutInlining) {
  std::multiset<long> reported;
  for (const auto& line : lines_of("perfhost report --stdio --no-children -g none -d first "
                                   "-F sample,sym | grep -v ' 0x'")) {
    reported.insert(std::stol(line));
  }
  std::multiset<long> exported;
  for (const auto& [name, samples] : leaves("--no-inline -d first")) {
    if (name != "[first]") exported.insert(samples);
  }
  EXPECT_EQ(exported, reported);
  EXPECT_THAT(leaves("--no-inline"), IsSupersetOf(Counts{{"hash", 20}, {"mixed", 54}}));
}

TEST_P(Agreement, NamesTellFunctionsApartWithOrWithoutTheProgram) {
  EXPECT_THAT(leaves(""), IsSupersetOf(functions));
  auto boxes = functions;
  boxes["mixed"] = 54;
  EXPECT_THAT(sums(R"(perfhost export --format svg |
                      sed -nE 's/.*<title>(.*) \(([0-9]+) samples?, .*/\2 \1/p')"),
              IsSupersetOf(boxes));
  output_of(
      "perfhost record -q -m 16M -e faults:u -c 1 --call-graph auto,2048 --embed-symbols ./first "
      "./second && rm -r first .debug");
  EXPECT_THAT(leaves(""), IsSupersetOf(functions));
}

TEST_P(Agreement, JsonLinesNumberAndDescribeFunctions) {
  std::map<int, long> by_number;
  std::map<std::string, int> numbers;
  Counts threads;
  for (const auto& line : lines_of("perfhost export --format jsonl")) {
    const auto sample = json::parse(line);
    ++threads[sample.at("thread")];
    const auto frame = sample.at("stack").at(0);
    if (!frame.contains("source")) continue;
    ++by_number[frame.at("function")];
    numbers[frame.value("symbol", "") + frame.value("parameters", "") + " " +
            frame.value("source", "")] = frame.at("function");
  }
  EXPECT_EQ(threads, samples_by("comm"));
  for (const auto& [name, samples] : Counts{{"work(int) main.cpp", 110},
                                            {"work(double) main.cpp", 70},
                                            {"helper left.c", 50},
                                            {"helper right.c", 30},
                                            {"hash(int) main.cpp", 60}}) {
    EXPECT_EQ(by_number[numbers.at(name)], samples) << name;
  }
}

TEST_P(Agreement, SqlHasARowForEachFunctionAndName) {
  if (run("command -v sqlite3").status != 0) GTEST_SKIP() << "sqlite3 is not installed";
  output_of("perfhost export -o runs.db");
  const std::string query = "sqlite3 -separator ' ' runs.db ";
  EXPECT_THAT(sums(query + "'SELECT max(self_samples), symbol FROM symbol_costs GROUP BY 2'"),
              IsSupersetOf(functions));
  EXPECT_EQ(sums(query + "'SELECT samples, thread FROM thread_costs'"), samples_by("comm"));
}

TEST_P(Agreement, SamplesHaveTheNameThatTheirThreadHadThen) {
  const auto reported = samples_by("comm");
  ASSERT_GE(reported.at("first"), 379);
  ASSERT_GE(reported.at("second"), 200);
  EXPECT_EQ(sums(R"(perfhost export --format folded | sed -E 's/([^;]*);.* ([0-9]+)$/\2 \1/')"),
            reported);

  Counts seen;
  const auto firefox = document("firefox");
  for (const auto& thread : firefox.at("threads")) {
    seen[thread.at("name")] += thread.at("samples").at("length").get<long>();
    EXPECT_EQ(thread.at("processName"), thread.at("name"));
  }
  EXPECT_EQ(std::exchange(seen, {}), reported);

  const auto speedscope = document("speedscope");
  for (const auto& profile : speedscope.at("profiles")) {
    const std::string name = profile.at("name");
    seen[name.substr(0, name.find(' '))] += profile.at("endValue").get<long>();
  }
  EXPECT_EQ(seen, reported);

  const auto trace = document("trace-event");
  std::map<int, std::string> names;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("name") == "thread_name") names[event.at("tid")] = event.at("args").at("name");
  }
  std::set<std::string> slices;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") == "X")
      slices.insert(names.at(event.at("tid")) + " " + event.value("name", ""));
  }
  EXPECT_THAT(slices, IsSupersetOf({"first work(int)", "first helper (left.c)", "second finish"}));
  EXPECT_FALSE(slices.contains("second work(int)") || slices.contains("first finish"));
}

class Overloads : public LiveSandbox {};

TEST_F(Overloads, StayApartWhereGccInlinedThemWithoutTheirParameters) {
  write("a.cpp", R"(#include <sys/mman.h>
static inline __attribute__((always_inline)) void work(volatile char* at, int n) { while (n--) at[n << 16] = 1; }
static inline __attribute__((always_inline)) void work(volatile char* at, long n) { while (n--) at[n << 16] = 2; }
int main() {
  auto* at = (char*)mmap(0, 1 << 26, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(at, 1 << 26, MADV_NOHUGEPAGE);
  work(at, 10); work(at + (1 << 25), 30L);
})");
  EXPECT_THAT(lines_of("g++ -O1 -g a.cpp; perfhost record -q -g -e faults:u -c 1 ./a.out\n"
                       "perfhost export --format folded | sed -n 's/.*;work/work/p' | sort"),
              ElementsAre(HasSubstr("(line 2) 10"), HasSubstr("(line 3) 30")));
}

INSTANTIATE_TEST_SUITE_P(Export, Agreement, ::testing::Values("gcc", "clang"),
                         [](const auto& test) { return std::string(test.param); });

using Namesakes = LiveSandbox;

TEST_F(Namesakes, InTwoLibrariesHaveTheirFilesNames) {
  write("both.c",
        "static char pages[199][65536]; volatile char* next_page = *pages;\n"
        "void left(void), right(void); int main(void) { left(); right(); return 0; }\n");
  output_of(R"(set -e
      for name in left right; do
        cc -O2 -shared -fPIC $SOURCE/tests/support/programs/namesakes/$name.c -o lib$name.so
      done
      cc both.c -o both -L. -lleft -lright -Wl,-rpath,$PWD
      perfhost record -q -e faults:u -c 1 ./both)");
  EXPECT_THAT(lines_of("perfhost export --format folded -S helper"),
              ElementsAre("both;helper (libleft.so) 50", "both;helper (libright.so) 30"));
}

}  // namespace
}  // namespace perfhost::test
