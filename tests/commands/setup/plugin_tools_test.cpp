#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;

class PluginTools : public Sandbox {
 protected:
  PluginTools() {
    SyntheticRecording recording;
    recording.function(0x1000, "net::send");
    recording.function(0x2000, "__solver_MOD_step");
    recording.sample({.time = 1, .ip = 0x1000, .in_kernel = true});
    recording.sample({.time = 2, .ip = 0x2000, .in_kernel = true});
    write("perf.data", recording.file());
  }

  // Gives the start of a command line that uses it.
  std::string start_and_build(const std::string& kind) const {
    output_of(
        "perfhost plugins new " + kind + " my-own && " +
        "cmake -S my-own -B out -G Ninja -DCMAKE_BUILD_TYPE=Debug >&2 && cmake --build out >&2");
    EXPECT_THAT(lines_of("perfhost plugins check out/my-own.so"),
                ElementsAre(kind + "/1 my-own ok"));
    return "perfhost --plugin out/my-own.so ";
  }

  Outcome check_key_that_does(const std::string& statement, const std::string& name = "odd") const {
    write("key.c", R"(#include <perfhost/sort_key.h>
#include <signal.h>
#include <stdlib.h>
static perfhost_status compute(void* state, const perfhost_key_input* input, uint64_t* values) {)" +
                       statement + R"(;}
static const perfhost_sort_key key = {sizeof(key), PERFHOST_DEPENDS_ON_THREAD,
                                      PERFHOST_COLUMN_UNSIGNED, .compute = compute};
#define PROVIDERS(PROVIDE) PROVIDE(PERFHOST_SORT_KEY_1, NAME, "Odd", &key)
PERFHOST_C_PLUGIN(PROVIDERS))");
    output_of("gcc -shared -fPIC -I $SOURCE/sdk/include key.c -o key.so -DNAME='\"" + name + "\"'");
    // A key that exits leaves the report's threads unjoined.
    return run("TSAN_OPTIONS=report_thread_leaks=0 perfhost plugins check key.so");
  }
};

TEST_F(PluginTools, ANewCommandWorks) {
  EXPECT_THAT(lines_of(start_and_build("command") + "my-own"), ElementsAre("0 2"));
}

TEST_F(PluginTools, ANewSortKeyWorks) {
  EXPECT_EQ(samples_by("my-own", "", start_and_build("sort-key")).at("net"), 1);
}

TEST_F(PluginTools, ANewFormatWorks) {
  EXPECT_THAT(output_of(start_and_build("format") + "report --format my-own"),
              HasSubstr("| 50.00% |"));
}

TEST_F(PluginTools, ANewEventTableWorks) {
  EXPECT_THAT(output_of(start_and_build("pmu") + "list --resolve my-own.retired"),
              ContainsRegex("\"config\": ?192"));
}

TEST_F(PluginTools, ANewDecoderWorks) {
  EXPECT_THAT(output_of(start_and_build("decoder") + "plugins info my-own"),
              HasSubstr("1000,my-own"));
}

TEST_F(PluginTools, ANewDemanglerWorks) {
  EXPECT_THAT(output_of(start_and_build("demangler") + "script -F ip,sym"),
              HasSubstr("solver::step"));
}

TEST_F(PluginTools, DemanglersCanBeSwitchedOff) {
  for (const std::string command : {"script -F ip,sym", "report"}) {
    const auto start = "perfhost --plugin $BUILD/sdk/examples/fortran.so " + command;
    EXPECT_THAT(output_of(start), HasSubstr("solver::step"));
    EXPECT_THAT(output_of(start + " --no-demangle"), HasSubstr("__solver_MOD_step"));
  }
}

TEST_F(PluginTools, NewOverwritesNothingAndNamesMistakes) {
  write("taken/notes", "mine");
  expect_failure("perfhost plugins new format taken", "File exists");
  EXPECT_THAT(lines_of("ls taken"), ElementsAre("notes"));
  expect_failure("perfhost plugins new sortkey a", "Did you mean: sort-key?");
  expect_failure("perfhost plugins new format ../a", "not '../a'");
  expect_failure("perfhost plugins new format 'a\"b'", "a name is");
  expect_failure("perfhost plugins chek a.so", "Did you mean: check?");
}

TEST_F(PluginTools, CheckPassesEveryBundledPluginAndExample) {
  EXPECT_THAT(
      lines_of("for plugin in $BUILD/lib/perfhost/plugins/*.so $BUILD/sdk/examples/*.so; do "
               "perfhost plugins check $plugin || exit; done"),
      ::testing::AllOf(::testing::SizeIs(::testing::Gt(100)),
                       ::testing::Each(::testing::EndsWith(" ok"))));
}

TEST_F(PluginTools, CheckReportsACrashAnExitAndAFailure) {
  for (const auto& [statement, finding] : std::map<std::string, std::string>{
           {"raise(SIGILL)", "it crashed: Illegal instruction"},
           {"exit(0)", "it ended the process, with status 0"},
           {"return (perfhost_status){1, \"no luck\"}", "sort key 'odd': no luck"}}) {
    const auto outcome = check_key_that_does(statement);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(content_lines(outcome.out), ElementsAre("sort-key/1 odd " + finding));
  }
}

TEST_F(PluginTools, CheckReportsWhatNobodyCouldReach) {
  EXPECT_THAT(content_lines(check_key_that_does("return (perfhost_status){0}", "period").out),
              ElementsAre("sort-key/1 period a built-in column has its name"));
  write("action.c", R"(#include <perfhost/command.h>
static perfhost_status run(const perfhost_host* host, const perfhost_invocation* invocation) {}
static const perfhost_command command = {sizeof(command), .run = run};
#define PROVIDERS(PROVIDE) PROVIDE(PERFHOST_COMMAND_1, "absent act", "", &command)
PERFHOST_C_PLUGIN(PROVIDERS))");
  expect_failure(
      "gcc -shared -fPIC -I $SOURCE/sdk/include action.c -o action.so && "
      "perfhost plugins check action.so >&2",
      "an action of 'absent', which is no command");
}

TEST_F(PluginTools, AKeyThatTakesAnAliasLeavesItsOwnerInPlace) {
  EXPECT_EQ(check_key_that_does("for (uint32_t row = 0; row < input->count; ++row) values[row] = 7;"
                                "return (perfhost_status){0}",
                                "sym")
                .status,
            0);
  EXPECT_THAT(lines_of("perfhost --plugin key.so report --format csv -F sym,symbol"),
              ::testing::Contains("cpu-clock,7,net::send"));
}

TEST_F(PluginTools, AFormatMayKeepReferencesToWhatItIsGiven) {
  write("last.cpp", R"(#include <perfhost/format.hpp>
struct Last {
  explicit Last(const perfhost::Output& destination) : output(destination) {}
  void begin(const perfhost::Profile& source) { profile = &source; }
  void write(const perfhost::Samples& samples) { for (auto each : samples) place = each.location; }
  void end() { output.write(profile->symbol(profile->location(place).symbol).name); }
  const perfhost::Output& output;
  const perfhost::Profile* profile;
  std::uint32_t place;
};
PERFHOST_PLUGIN(perfhost::format<Last>("last", "")))");
  EXPECT_EQ(output_of("g++ -std=c++20 -shared -fPIC -I $SOURCE/sdk/include last.cpp -o last.so && "
                      "perfhost --plugin last.so export --format last"),
            "__solver_MOD_step");
}

TEST_F(PluginTools, CheckReportsWhatCannotBeLoaded) {
  write("junk.so", std::string(100, 'x'));
  for (const auto& [file, finding] : std::map<std::string, std::string>{
           {"junk.so", "not an ELF shared library"},
           {"$BUILD/tests/undefined_symbol.so", "function_that_nobody_defines"},
           {"$BUILD/tests/too_new_abi.so", "needs a newer perfhost"}}) {
    const auto outcome = run("perfhost plugins check " + file);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr(finding));
  }
  expect_failure("perfhost plugins check absent.so", "absent.so does not exist");
}

TEST_F(PluginTools, InfoTakesANameAnAliasOrAFile) {
  EXPECT_THAT(output_of("perfhost plugins info sym --format csv"),
              HasSubstr("sort-key/1,symbol,sym,"));
  EXPECT_THAT(output_of("perfhost plugins info $BUILD/sdk/examples/page.so"),
              HasSubstr("The page of code"));
  expect_failure("perfhost plugins info reprot", "Did you mean: report?");
}

}  // namespace
}  // namespace perfhost::test
