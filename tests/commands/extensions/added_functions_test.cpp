// The functions that an unwinder has added: their rows, their sources, and each export.
#include <nlohmann/json.hpp>

#include "scripted_recording.hpp"

namespace perfhost::test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::EndsWith;
using ::testing::IsSupersetOf;

class AddedFunctions : public Sandbox {
 protected:
  AddedFunctions() { write("perf.data", service("/srv/one", 0, 3)); }

  static std::string service(const std::string& home, int shift, int in_database) {
    ScriptedRecording recording;
    const auto frame = [&](const char* name, const char* file, int line) {
      return recording.frame(name, home + file, line + shift);
    };
    const auto module = frame("<module>", "/service.py", 20);
    recording.run(8, {frame("handle", "/service.py", 3), module});
    recording.run(4, {frame("handle", "/service.py", 2), module});
    recording.run(in_database, {frame("run", "/db/util.py", 7), module});
    recording.run(2, {frame("run", "/web/util.py", 7), module});
    recording.run(1, {frame("run", "/jobs.py", 1), module});
    return recording.file();
  }

  json exported(const std::string& format) const {
    return json::parse(output_of("perfhost export --format " + format));
  }

  // The source is older than the recording.
  void record_one(const std::string& path, const std::string& name = "perf.data") const {
    ScriptedRecording recording;
    recording.run(3, {recording.frame("work", path, 2)});
    output_of("find . -type f -exec touch -d yesterday {} +");
    write(name, recording.file());
  }
};

TEST_F(AddedFunctions, AreARowForEachNameAndFile) {
  EXPECT_EQ(samples_by("sym"), (Counts{{"[.] handle", 12},
                                       {"[.] run (db/util.py)", 3},
                                       {"[.] run (web/util.py)", 2},
                                       {"[.] run (jobs.py)", 1}}));
  EXPECT_THAT(output_of("perfhost report -g folded,caller"),
              HasSubstr("<module>;run (db/util.py)"));
  EXPECT_EQ(samples_by("srcline"),
            (Counts{{"service.py:3", 8}, {"service.py:2", 4}, {"util.py:7", 5}, {"jobs.py:1", 1}}));
  EXPECT_EQ(samples_by("srcfile", "-S run"), (Counts{{"util.py", 5}, {"jobs.py", 1}}));
  EXPECT_EQ(samples_by("script", "-S 'run (web/util.py)'"), (Counts{{"/srv/one/web/util.py", 2}}));
}

TEST_F(AddedFunctions, KeepTheirNamesAsTheyAre) {
  const Lines names = {"Outer.<locals>.inner", "Service.<init>",  "a.B$C.run",
                       "_ZN3foo3barEv",        "camlFoo__bar_12", "Message.part.1"};
  ScriptedRecording recording;
  for (const auto& name : names) recording.run(1, {recording.frame(name, "a.py", 1)});
  write("perf.data", recording.file());
  for (const auto* view : {"report", "script", "annotate", "export --format folded"}) {
    const auto text = output_of("perfhost " + std::string(view));
    for (const auto& name : names) EXPECT_THAT(text, HasSubstr(name)) << view;
  }
}

TEST_F(AddedFunctions, MatchBetweenRunsFromOtherFoldersAndLines) {
  const auto rows = [this] {
    return lines_of(
        "perfhost diff -q -c wdiff:1,1 perf.data new.data | sed 's/^ *[0-9.]*%//' | "
        "LC_ALL=C sort -k 4");
  };
  write("new.data", service("/home/two", 10, 9));
  EXPECT_THAT(rows(),
              ElementsAre("0 [python] [.] handle", "6 [python] [.] run (db/util.py)",
                          "0 [python] [.] run (jobs.py)", "0 [python] [.] run (web/util.py)"));

  // Here the name has no namesake.
  ScriptedRecording recording;
  recording.run(5, {recording.frame("run", "/srv/jobs.py", 4)});
  write("new.data", recording.file());
  EXPECT_THAT(rows(), Contains("4 [python] [.] run (jobs.py)"));
}

TEST_F(AddedFunctions, AreAnnotatedByLine) {
  write("app/service.py", "def handle():\n    first()\n    second()\n");
  output_of("touch -d yesterday app/service.py");
  write("perf.data", service(folder / "app", 0, 3));
  EXPECT_THAT(lines_of("perfhost annotate handle"),
              IsSupersetOf({": 1 def handle():", "33.33 : 2 first()", "66.67 : 3 second()"}));
  EXPECT_THAT(output_of("perfhost annotate --format csv handle"),
              HasSubstr(",service.py,3,    second()"));
  EXPECT_THAT(output_of("perfhost annotate 'run (jobs.py)'"),
              AllOf(HasSubstr("jobs.py:1"), Not(HasSubstr("util.py"))));

  output_of("touch -d tomorrow app/service.py");
  const auto edited = run("perfhost annotate handle");
  EXPECT_THAT(content_lines(edited.out), Contains("66.67 : 3 service.py:3"));
  EXPECT_THAT(edited.err, HasSubstr("may have changed"));
}

TEST_F(AddedFunctions, HaveTheirSourceFoundByARelativePath) {
  write("job/service.py", "\nbeside the recording\n");
  write("service.py", "\nin this folder\n");
  record_one("service.py", "job/perf.data");
  EXPECT_THAT(output_of("perfhost annotate -i job/perf.data"), HasSubstr("beside the recording"));
  EXPECT_THAT(output_of("perfhost annotate -i - <job/perf.data"), HasSubstr("in this folder"));

  write("core/src/main/java/com/acme/Service.java", "\nin a module\n");
  record_one("com/acme/Service.java");
  EXPECT_THAT(output_of("perfhost annotate"), HasSubstr("in a module"));
  write("other/src/main/java/com/acme/Service.java", "\nin a module\n");
  record_one("com/acme/Service.java");
  EXPECT_THAT(run("perfhost annotate").err, HasSubstr("no source for Service.java"));
  EXPECT_THAT(output_of("perfhost annotate --prefix other/src/main/java"),
              HasSubstr("in a module"));
}

TEST_F(AddedFunctions, HaveAFrameForEachLineOnRequest) {
  EXPECT_THAT(lines_of("perfhost export --format folded"),
              IsSupersetOf({"app;<module>;handle 12", "app;<module>;run (db/util.py) 3"}));
  EXPECT_THAT(lines_of("perfhost export --format folded --line-frames"),
              IsSupersetOf({"app;<module> (service.py:20);handle (service.py:2) 4",
                            "app;<module> (service.py:20);run (db/util.py:7) 3"}));
  for (const std::string format : {"svg", "speedscope", "trace-event"}) {
    EXPECT_THAT(output_of("perfhost export --line-frames --format " + format),
                HasSubstr("handle (service.py:3)"));
  }
  expect_failure("perfhost export --line-frames --format pprof", "not for the format 'pprof'");
}

TEST_F(AddedFunctions, HaveTheirFilesAndLinesInExports) {
  const std::string path = "/srv/one/service.py";
  EXPECT_THAT(exported("speedscope")["shared"]["frames"],
              Contains(json{{"name", "handle"}, {"file", path}, {"line", 2}}));
  EXPECT_THAT(
      output_of("perfhost export --format trace-event"),
      HasSubstr(R"("name":"handle","cat":"[python]","args":{"file":")" + path + R"(","line":2})"));
  const auto sample = json::parse(output_of("perfhost export --format jsonl | sed -n 1p"));
  EXPECT_EQ(sample["line"], 3);
  EXPECT_EQ(sample["stack"][1]["path"], path);
  EXPECT_EQ(sample["stack"][1]["line"], 20);
  EXPECT_THAT(lines_of("perfhost export --format callgrind"),
              AllOf(Contains(EndsWith(path)), IsSupersetOf({"2 4", "3 8", "20 12"})));
  EXPECT_THAT(output_of("perfhost export --format svg"),
              HasSubstr("<title>handle (12 samples, 66.67%) in service.py</title>"));
  output_of("perfhost export -o cpu.pb.gz");
  EXPECT_EQ(samples_by("srcline", "-i cpu.pb.gz"), samples_by("srcline"));
}

TEST_F(AddedFunctions, HaveLinesAndSourcesForFirefox) {
  const auto shared = exported("firefox")["shared"];
  const auto& frames = shared["frameTable"];
  Lines shown;
  for (std::size_t frame = 0; frame < frames["length"]; ++frame) {
    const std::size_t function = frames["func"][frame];
    const std::size_t source = shared["funcTable"]["source"][function];
    const auto text = [&](std::size_t index) {
      return shared["stringArray"][index].get<std::string>();
    };
    shown.push_back(text(shared["funcTable"]["name"][function]) + " " +
                    text(shared["sources"]["filename"][source]) + ":" +
                    frames["line"][frame].dump());
  }
  EXPECT_THAT(shown,
              IsSupersetOf({"handle /srv/one/service.py:2", "handle /srv/one/service.py:3"}));
  EXPECT_EQ(shared["funcTable"]["length"], 5);
}

TEST_F(AddedFunctions, HaveAColourForEachLanguage) {
  ScriptedRecording recording;
  const Lines languages = {"python", "java", "node", "toy"};
  for (const auto& each : languages) recording.run(1, {recording.frame(each, "a", 1, each)});
  write("perf.data", recording.file());
  EXPECT_THAT(
      lines_of(
          R"sh(perfhost export --format svg | sed -nE 's/^<svg class="(\w+)".*<title>(\w+).*/\2 \1/p')sh"),
      IsSupersetOf({"python python", "java java", "node node", "toy jit"}));
  const auto profile = exported("firefox");
  Lines categories;
  for (const std::size_t index : profile["shared"]["frameTable"]["category"])
    categories.push_back(profile["meta"]["categories"][index]["name"]);
  EXPECT_THAT(categories, ElementsAre("Python", "Java", "Node", "JIT"));
}

}  // namespace
}  // namespace perfhost::test
