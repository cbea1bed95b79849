// What each command makes of an imported profile.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "commands/export/known_recording.hpp"
#include "imported.hpp"
#include "pprof_file.hpp"

namespace perfhost::test {
namespace {

using namespace std::string_literals;
using nlohmann::json;
using ::testing::Contains;
using ::testing::IsSupersetOf;

class ImportedCommands : public Imported {
 protected:
  ImportedCommands() {
    write("in", cpu_profile().bytes());
    write("a.folded", "main;parse;copy 5\nmain;parse 3\nmain;draw;copy 2\n");
  }

  json exported(const std::string& format, const std::string& file) const {
    return json::parse(output_of("perfhost export --format " + format + " -i " + file));
  }
};

TEST_F(ImportedCommands, ReportHasChildrenCallersAndLines) {
  EXPECT_THAT(lines_of("perfhost report -i a.folded --stdio -n --children -g none"),
              ElementsAre("100.00% 0.00% 0 [.] main", "80.00% 30.00% 3 [.] parse",
                          "70.00% 70.00% 7 [.] copy", "20.00% 0.00% 0 [.] draw"));
  EXPECT_THAT(lines_of("perfhost report -i in --stdio --no-children -g folded,0,caller,count"),
              IsSupersetOf({"5 main;parse;copy", "3 main;parse", "2 main;draw;copy (inlined)"}));
  EXPECT_THAT(rows("sample,srcline", "-s srcline"),
              ElementsAre("5|copy.go:30", "3|parse.go:22", "2|copy.go:31"));
}

TEST_F(ImportedCommands, ScriptPrintsEachSumWithOffsetsInFiles) {
  EXPECT_THAT(lines_of("perfhost script -i in -F period,ip,sym | tail -n 5"),
              ElementsAre("20000000", "1340 copy (inlined)", "1340 draw", "1010 main"));
}

TEST_F(ImportedCommands, DiffKeepsFunctionsOfOneNameInTwoSourcesApart) {
  write("a.folded", "run (/41/a.py:1) 50\nrun (/41/b.py:1) 30\nstop (/41/a.py:9) 20\n");
  write("b.folded", "run (/42/a.py:1) 10\nrun (/42/b.py:1) 60\nstop (/42/c.py:9) 30\n");
  write("c.folded", "run (/43/b.py:1) 1\n");
  EXPECT_THAT(lines_of("perfhost diff -s sym a.folded b.folded"),
              ElementsAre("50.00% -40.00% [.] run (a.py)", "30.00% +30.00% [.] run (b.py)",
                          "20.00% +10.00% [.] stop"));
  EXPECT_THAT(lines_of("perfhost diff a.folded c.folded").at(0),
              HasSubstr("+70.00% [unknown] [.] run (b.py)"));
}

TEST_F(ImportedCommands, DiffMatchesRowsByName) {
  write("b.folded", "main;fresh 4\nmain;parse 1\nmain;draw;copy 5\n");
  EXPECT_THAT(lines_of("perfhost diff -s sym a.folded b.folded"),
              ::testing::UnorderedElementsAre("+40.00% [.] fresh", "70.00% -20.00% [.] copy",
                                              "30.00% -20.00% [.] parse"));
}

TEST_F(ImportedCommands, PipesAndGzipAreRead) {
  for (const std::string file : {"in", "a.folded"}) {
    const auto expected = output_of("perfhost script -i " + file);
    EXPECT_EQ(output_of("cat " + file + " | perfhost script -i -"), expected);
    EXPECT_EQ(output_of("gzip <" + file + " | tee packed | perfhost script -i -"), expected);
    EXPECT_EQ(output_of("perfhost script -i packed"), expected);
    expect_failure("head -c -4 packed >cut; perfhost script -i cut", "its gzip data is cut short");
    expect_failure("head -c 14 packed >cut; perfhost script -i cut", "its gzip data is cut short");
  }
  EXPECT_THAT(lines_of("yes 'main;f 2' | head -n 30000 >long; "
                       "cat long | perfhost export -i - --format folded"),
              ElementsAre("main;f 60000"));
}

TEST_F(ImportedCommands, DoctorFindsNothingAndAnnotateSaysWhyItCannot) {
  for (const std::string file : {"in", "a.folded"}) {
    EXPECT_THAT(output_of("perfhost doctor " + file), HasSubstr("Nothing is wrong with " + file));
    expect_failure("perfhost annotate --stdio -i " + file, "an imported profile holds no code");
  }
}

TEST_F(ImportedCommands, FlameGraphsCountSamples) {
  EXPECT_THAT(stacks(), ElementsAre("main;draw;copy 20000000", "main;parse 30000000",
                                    "main;parse;copy 50000000"));
  const std::string boxes =
      R"sh(sed -n 's/^<svg class="\([a-z]*\)".*<title>\(.*\)<.title>.*/\1 \2/p')sh";
  EXPECT_THAT(lines_of("perfhost export -i a.folded --format svg | " + boxes),
              ElementsAre("program copy (2 samples, 20.00%)", "program draw (2 samples, 20.00%)",
                          "program copy (5 samples, 50.00%)", "program parse (8 samples, 80.00%)",
                          "program main (10 samples, 100.00%)", HasSubstr("all (10 samples")));
  output_of("perfhost export -i a.folded -o a.html");
  EXPECT_TRUE(read("a.html").starts_with("<!doctype html>"));
}

TEST_F(ImportedCommands, ViewersGetTheWeights) {
  const auto speedscope = exported("speedscope", "a.folded").at("profiles").at(0);
  EXPECT_EQ(speedscope.at("name"), "samples");
  EXPECT_EQ(speedscope.at("weights"), json({5, 3, 2}));
  for (const auto* file : {"in", "a.folded"}) {
    EXPECT_EQ(exported("firefox", file).at("threads").at(0).at("samples").at("weight"),
              json({5, 3, 2}));
  }
  const auto first = json::parse(lines_of("perfhost export -i in --format jsonl").at(0));
  EXPECT_EQ(first.at("samples"), 5);
  EXPECT_EQ(first.at("period"), 50'000'000);
  expect_failure("perfhost export -i in --format trace-event", "no times: choose another format");
}

TEST_F(ImportedCommands, SqlCountsSamples) {
  if (run("sqlite3 --version").status != 0) GTEST_SKIP() << "needs sqlite3";
  EXPECT_THAT(lines_of(R"(perfhost export -i in -o a.db && sqlite3 a.db "
      SELECT name, samples, period FROM events; SELECT samples FROM thread_costs;
      SELECT source_file, samples FROM line_costs WHERE line = 30;
      SELECT self_samples, samples FROM symbol_costs WHERE symbol = 'parse';
      SELECT build_id FROM files")"),
              ElementsAre("cpu|10|100000000", "10", "/src/copy.go|5", "3|8", "00ff17"));
}

TEST_F(ImportedCommands, ImportsSurviveAnExport) {
  EXPECT_EQ(output_of("perfhost export -i in -o b.pb.gz && perfhost script -i b.pb.gz -F +srcline"),
            output_of("perfhost script -i in -F +srcline"));
  const auto report = "perfhost report --stdio -n -i "s;
  for (const std::string copy : {"b.pb.gz", "b.folded"}) {
    EXPECT_EQ(output_of(fmt::format("perfhost export -i a.folded -o {0} && {1}{0}", copy, report)),
              output_of(report + "a.folded"));
  }
}

TEST_F(ImportedCommands, UnitsSurviveAnExport) {
  PprofFile heap;
  heap.type("live", "bytes");
  heap.sample({}, {64});
  write("heap", heap.bytes());
  output_of("perfhost export -i heap -o b.pb.gz");
  EXPECT_EQ(exported("speedscope", "b.pb.gz").at("profiles").at(0).at("unit"), "bytes");
}

using ExportedAndImported = KnownRecording;

TEST_F(ExportedAndImported, PprofKeepsEventsThreadsAndNumbers) {
  for (const std::string events : {"", "--event faults"}) {
    output_of("perfhost export -o a.pb.gz " + events);
    // The recording's kernel is at addresses that no real one has, so the marks [k] are left out.
    const auto report = [&](const std::string& file) {
      return lines_of("perfhost report --stdio -n --show-total-period -g none -s pid,sym -i " +
                      file + R"( | sed 's/\[.\] //')");
    };
    const auto imported = report("a.pb.gz");
    EXPECT_THAT(imported, Contains("100.00% 100.00% 4 4 1:app draw"));
    EXPECT_THAT(report("perf.data"), IsSupersetOf(imported));
    EXPECT_EQ(output_of("perfhost export --format folded -i a.pb.gz"),
              output_of("perfhost export --format folded " + events));
  }
}

TEST_F(ExportedAndImported, FoldedStacksAreUnchanged) {
  const auto text = output_of("perfhost export --format folded | tee a.folded");
  EXPECT_EQ(output_of("perfhost export --format folded -i a.folded"), text);
}

}  // namespace
}  // namespace perfhost::test
