#include "known_stacks.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::EndsWith;

class NewKinds : public KnownStacks {
 protected:
  // Gives the start of a command line that uses it.
  std::string start_and_build(const std::string& kind) const {
    output_of(
        "perfhost plugins new " + kind + " my-own && " +
        "cmake -S my-own -B out -G Ninja -DCMAKE_BUILD_TYPE=Debug >&2 && cmake --build out >&2");
    const auto findings = lines_of("perfhost plugins check out/my-own.so");
    EXPECT_THAT(findings, Contains(kind + "/1 my-own ok"));
    EXPECT_THAT(findings, Each(EndsWith(" ok")));
    return "perfhost --plugin out/my-own.so ";
  }

  // Of a plugin in C.
  std::string findings_in(const std::string& definitions, const std::string& providers) const {
    write("odd.c",
          "#include <perfhost/importer.h>\n#include <perfhost/stack_filter.h>\n#include "
          "<perfhost/symbol_source.h>\n#include <signal.h>\n" +
              definitions + "\n#define PROVIDERS(PROVIDE) " + providers +
              "\nPERFHOST_C_PLUGIN(PROVIDERS)");
    output_of("gcc -w -shared -fPIC -I $SOURCE/sdk/include odd.c -o odd.so");
    const auto outcome = run("perfhost plugins check odd.so");
    EXPECT_EQ(outcome.status, 1) << providers;
    return outcome.out;
  }
};

TEST_F(NewKinds, ANewImporterWorks) {
  const auto tool = start_and_build("importer");
  write("log",
        "# ninja log v5\n0\t900\t1\tlib/a.o\t1f\n0\t30\t1\tlib/b c.o\t2f\n5\t15\t2\tlib/a.o\t1f\n");
  EXPECT_THAT(lines_of(tool + "export -q -i log --format folded | sort"),
              ElementsAre("ninja;lib;a.o 10000000", "ninja;lib;b c.o 30000000"));
  write("log", "# ninja log v5\nnonsense\n");
  expect_failure(tool + "report -i log", "line 2 is not START END TIME OUTPUT");
}

TEST_F(NewKinds, ANewStackFilterWorks) {
  EXPECT_THAT(output_of(start_and_build("stack-filter") + "report -g folded,0,caller --my-own"),
              HasSubstr("main;walk;copy"));
}

TEST_F(NewKinds, ANewSymbolSourceWorks) {
  EXPECT_THAT(output_of(start_and_build("symbol-source") + "plugins info my-own"),
              HasSubstr("program,library"));
}

TEST_F(NewKinds, ANewUnwinderWorks) {
  EXPECT_THAT(output_of(start_and_build("unwinder") + "plugins info my-own"),
              HasSubstr("unwinder/1"));
}

TEST_F(NewKinds, CheckFindsFaultsInUnwinders) {
  const auto findings = [&](const std::string& members) {
    return findings_in(R"(#include <perfhost/unwinder.h>
static perfhost_status take(const perfhost_code_file* file, void** state) { *state = state; return (perfhost_status){0}; }
static void leave(void* state) {}
static perfhost_status find(void* state, const perfhost_code_place* place, perfhost_unwind_rule* rule) { rule->flags = PERFHOST_RULE_STEPS; return (perfhost_status){0}; }
static perfhost_status step(void* state, const perfhost_unwind_frame* frame, uint32_t* outcome) { raise(SIGILL); }
static const perfhost_unwinder table = {sizeof(table), 0, )" +
                           members + "};",
                       R"(PROVIDE(PERFHOST_UNWINDER_1, "odd", "Odd", &table))");
  };
  EXPECT_THAT(findings("take, leave"), HasSubstr("lacks `open`, `close` or `find_rule`"));
  EXPECT_THAT(findings("take, leave, find"), HasSubstr("asks for `step`"));
  EXPECT_THAT(findings("take, leave, find, step"), HasSubstr("it crashed"));
}

TEST_F(NewKinds, CheckFindsFaultsInImporters) {
  const auto findings = [&](const std::string& verdict, const std::string& reading) {
    return findings_in("static uint32_t recognise(perfhost_string start) { return " + verdict +
                           "; }\nstatic perfhost_status load(const perfhost_import* in) { " +
                           reading +
                           "; return (perfhost_status){0}; }\nstatic const perfhost_importer table "
                           "= {sizeof(table), recognise, load};",
                       R"(PROVIDE(PERFHOST_IMPORTER_1, "odd", "Odd", &table))");
  };
  EXPECT_THAT(findings("PERFHOST_CONTENT_SIGNED", ""),
              HasSubstr("sure of a file that has no signature"));
  EXPECT_THAT(findings("0", "raise(SIGILL)"), HasSubstr("it crashed"));
}

TEST_F(NewKinds, CheckFindsFaultsInStackFilters) {
  const std::string definitions = R"(
static perfhost_status create(const perfhost_stack_filter_setup* setup, void** state) { return (perfhost_status){0}; }
static void destroy(void* state) {}
static perfhost_status filter(void* state, const uint32_t** at, uint32_t* count) { return (perfhost_status){1, "no luck"}; }
static const perfhost_stack_filter table = {sizeof(table), 0, create, destroy, filter};)";
  const auto filter = [](const std::string& name) {
    return "PROVIDE(PERFHOST_STACK_FILTER_1, \"" + name + "\", \"Odd\", &table) ";
  };
  const auto option = [](const std::string& name) {
    return "PROVIDE(\"option/1 stack-filter/1\", \"" + name + "\", \"Odd\", NULL)";
  };
  EXPECT_THAT(findings_in(definitions, filter("odd")), HasSubstr("no option --odd applies it"));
  EXPECT_THAT(findings_in(definitions, filter("odd") + option("odd")), HasSubstr("no luck"));
  EXPECT_THAT(findings_in(definitions, filter("sort") + option("sort")),
              HasSubstr("`report` has an option --sort of its own"));
}

TEST_F(NewKinds, CheckFindsFaultsInSymbolSources) {
  const auto findings = [&](const std::string& selector, const std::string& members) {
    return findings_in(
        "static perfhost_status list(void* state, const perfhost_mapped_file* file, const "
        "perfhost_symbol_list* to) { raise(SIGILL); }\nstatic const perfhost_symbol_source table = "
        "{sizeof(table), " +
            members + "};",
        "PROVIDE(\"symbol-source/1" + selector + "\", \"odd\", \"Odd\", &table)");
  };
  EXPECT_THAT(findings("", ".list_symbols = list"), HasSubstr("names no kind of file"));
  EXPECT_THAT(findings(" programs", ".list_symbols = list"),
              HasSubstr("'programs' in its selector"));
  EXPECT_THAT(findings(" jit", ""), HasSubstr("neither `find_file` nor `list_symbols`"));
  EXPECT_THAT(findings(" jit", ".list_symbols = list"), HasSubstr("it crashed"));
}

TEST_F(NewKinds, CheckFindsFaultsInOptions) {
  for (const auto& [entry, finding] : std::map<std::string, std::string>{
           {R"("option/1 sort-key/1", "--odd", "Odd")", "its name is not"},
           {R"("option/1 sort-key/1", "odd,od", "Odd")", "its alias is not one letter"},
           {R"("option/1 sort-key", "odd", "Odd")", "its selector is not"},
           {R"("option/1", "odd", "Odd")", "its selector is not"},
           {R"("option/1 sort-key/1 N", "odd", "")", "it has no help"}}) {
    EXPECT_THAT(findings_in("", "PROVIDE(" + entry + ", NULL)"), HasSubstr(finding));
  }
}

TEST_F(NewKinds, OptionsAreShownAsTheyAreTyped) {
  EXPECT_THAT(lines_of("perfhost plugins list"),
              Contains(::testing::StartsWith("option/1 --focus ")));
  EXPECT_THAT(lines_of(extended + "plugins info label"),
              Contains(::testing::MatchesRegex(
                  "option/1 --label -l What to call a reading .* found acme.sensor/1")));
}

}  // namespace
}  // namespace perfhost::test
