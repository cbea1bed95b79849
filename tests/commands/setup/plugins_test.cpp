#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class Plugins : public Sandbox {
 protected:
  Plugins() {
    SyntheticRecording recording;
    recording.with_stacks = true;
    recording.name(0, 1, "app");
    recording.function(0x1000, "net::send");
    recording.function(0x2000, "main");
    recording.sample(
        {.time = 1, .ip = 0x1000, .period = 3, .in_kernel = true, .callers = {0x2010}});
    recording.sample({.time = 2, .ip = 0x2000, .in_kernel = true});
    write("perf.data", recording.file());
    output_of("mkdir examples && cp $BUILD/sdk/examples/*.so examples");
  }

  const std::string by_namespace = " report --no-children -g none -s namespace";
};

TEST_F(Plugins, TheExamplesWork) {
  EXPECT_THAT(lines_of("perfhost --plugin examples/namespace.so --plugin examples/markdown.so" +
                       by_namespace + " --format markdown"),
              ElementsAre("| Overhead | Namespace |", "| --: | --- |", "| 75.00% | net |",
                          R"(| 25.00% | \(global\) |)"));
  EXPECT_THAT(lines_of("perfhost --plugin examples/depths.so depths"), ElementsAre("1 1", "2 1"));
  EXPECT_EQ(samples_by("page", "", "perfhost --plugin examples/page.so"), (Counts{{"0", 2}}));
  EXPECT_THAT(lines_of("perfhost --plugin $BUILD/tests/grouped.so grouped perf.data sym"),
              ElementsAre("event,overhead,samples,period,symbol", "cpu-clock,75.0000,1,3,net::send",
                          "cpu-clock,25.0000,1,1,main"));
}

TEST_F(Plugins, AreFoundInEveryListedPlaceAndNeverInTheWorkingDirectory) {
  for (const std::string start :
       {"perfhost --plugin-dir examples", "PERFHOST_PLUGIN_PATH=/absent:$PWD/examples perfhost",
        "perfhost --plugin namespace --plugin-dir examples"}) {
    const auto outcome = run(start + by_namespace);
    EXPECT_EQ(content_lines(outcome.out).at(0), "75.00% net") << start;
    EXPECT_EQ(outcome.err, "") << start;
  }
  expect_failure("cp examples/namespace.so .; PERFHOST_PLUGIN_PATH=: perfhost --plugin namespace" +
                     by_namespace,
                 "namespace.so: not found in");
  output_of("mkdir -p .local/share/perfhost && mv examples .local/share/perfhost/plugins");
  EXPECT_EQ(lines_of("perfhost" + by_namespace).at(0), "75.00% net");
  EXPECT_THAT(output_of("perfhost plugins list --format csv"),
              HasSubstr("sort-key/1,namespace," + folder.string() + "/.local/share/"));
}

TEST_F(Plugins, AppearInHelpAndSuggestions) {
  const auto help = output_of(
      "for topic in '' keys formats; do perfhost --plugin-dir examples help $topic; done");
  for (const auto* name : {"depths", "namespace", "markdown", "record", "srcline"}) {
    EXPECT_THAT(help, HasSubstr(std::string("\n  ") + name));
  }
  EXPECT_THAT(output_of("perfhost --plugin-dir examples help depths"),
              HasSubstr("-i, --input FILE"));
  expect_failure("perfhost reprot", "unknown command 'reprot'. Did you mean: report?");
  expect_failure("perfhost report -s smybol", "unknown sort key 'smybol'. Did you mean: symbol?");
  expect_failure("perfhost report -s overhed", "Did you mean: overhead?");
  expect_failure("perfhost report --format jsno", "unknown format 'jsno'. Did you mean: json?");
}

TEST_F(Plugins, ABadFileIsNamedAndTheRestStillWorks) {
  write("junk.so", std::string(100, 'x'));
  output_of(
      "head -c 5000 examples/depths.so >half.so; mkfifo fifo.so; cp $BUILD/tests/*.so .; "
      "cp $BUILD/bin/perfhost plain.so");
  for (const auto& [file, cause] : std::map<std::string, std::string>{
           {"absent.so", "No such file"},
           {"junk.so", "not an ELF shared library"},
           {"half.so", "the file is truncated"},
           {"fifo.so", "not a regular file"},
           {"plain.so", "not a perfhost plugin"},
           {"too_new_abi.so", "it needs a newer perfhost: plugin ABI 99"},
           {"too_new_interface.so", "'faulty' needs a newer perfhost"}}) {
    const auto outcome = run("perfhost --plugin " + file + " script -F period");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(content_lines(outcome.out), ElementsAre("3", "1"));
    EXPECT_THAT(outcome.err, HasSubstr(std::string(file).append(": ").append(cause)));
  }
}

TEST_F(Plugins, AFaultShowsOnlyWhenThePluginIsUsed) {
  const std::string broken = "perfhost --plugin $BUILD/tests/undefined_symbol.so report";
  EXPECT_EQ(run(broken).err, "");
  expect_failure(broken + " -s faulty", "undefined_symbol.so: cannot load sort key 'faulty'");
  expect_failure(broken + " -s faulty", "function_that_nobody_defines");

  const auto failing = run("perfhost --plugin $BUILD/tests/failing.so report -s faulty");
  EXPECT_EQ(failing.status, 3);
  EXPECT_EQ(failing.err, "perfhost report: sort key 'faulty': out of ideas\n");
}

TEST_F(Plugins, TheFirstOfTwoWinsAndBothAreNamed) {
  const auto outcome =
      run("perfhost --plugin $BUILD/tests/duplicate.so report --no-children -g none -s comm");
  EXPECT_THAT(content_lines(outcome.out), ElementsAre("100.00% 7"));
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("task-keys.so: duplicate .* .*/duplicate.so"));
}

TEST_F(Plugins, ExportOneSymbolAndLeaveTheHostSmall) {
  const auto exports = lines_of(
      "for plugin in $BUILD/lib/perfhost/plugins/*.so; do nm -Dj --defined-only $plugin; done");
  EXPECT_THAT(exports,
              ::testing::AllOf(Not(::testing::IsEmpty()), ::testing::Each("perfhost_plugin")));
  EXPECT_THAT(output_of("readelf -d $BUILD/bin/perfhost"),
              Not(::testing::ContainsRegex("libelf|libdw|libtraceevent")));
}

}  // namespace
}  // namespace perfhost::test
