#include <unistd.h>

#include "known_recording.hpp"

namespace perfhost::test {
namespace {

class ExportCommand : public KnownRecording {
 protected:
  Lines folded(const std::string& options) const {
    return lines_of("perfhost export --format folded " + options);
  }
};

TEST_F(ExportCommand, FoldsTheStacksOfTheFirstEventInOrder) {
  EXPECT_THAT(folded(""),
              ElementsAre("app;main;draw;copy 20", "app;main;parse 30", "app;main;parse;copy 50",
                          R"(my_tool;main;x'"\:DROP TABLE samples:--</script> 10)"));
  EXPECT_THAT(run("perfhost export --format folded").err, HasSubstr("only cycles:u is exported"));
  EXPECT_EQ(run("perfhost export --format folded -e cycles").err, "");
}

TEST_F(ExportCommand, AppliesFilters) {
  EXPECT_THAT(folded("-e faults"), ElementsAre("app;main;draw 4"));
  EXPECT_THAT(folded("-S parse -c app"), ElementsAre("app;main;parse 30"));
  EXPECT_THAT(folded("-C 1"), ElementsAre("app;main;draw;copy 20"));
  EXPECT_THAT(folded("--time 1.004,1.006"),
              ElementsAre("app;main;parse 10", "app;main;parse;copy 20"));
  EXPECT_THAT(folded("--pid 1 --max-stack 1"), ElementsAre("app;copy 70", "app;parse 30"));
  EXPECT_THAT(run("perfhost export --format folded --pid 9").err, HasSubstr("has no samples"));
  expect_failure("perfhost export --format folded -e fualts", "Did you mean: faults?");
}

TEST_F(ExportCommand, TellsTheFormatByTheEnding) {
  output_of("perfhost export -o out.folded");
  EXPECT_EQ(content_lines(read("out.folded")), folded("-o -"));
  for (const auto& [name, start] :
       std::map<std::string, std::string>{{"a.pb.gz", "\x1f\x8b"},
                                          {"a.firefox.json", R"({"meta")"},
                                          {"a.speedscope.json", R"({"$schema")"},
                                          {"a.trace.json", R"({"displayTimeUnit")"},
                                          {"callgrind.out", "# callgrind format"},
                                          {"a.jsonl", R"({"event")"},
                                          {"a.db", "SQLite format 3"}}) {
    output_of("perfhost export -o " + name);
    EXPECT_THAT(read(name), ::testing::StartsWith(start));
  }
  expect_failure("perfhost export -o out.what", "folded (.folded,");
  expect_failure("perfhost export --format csv", "use it with `report --format`");
  expect_failure("perfhost export -i perf.data -i perf.data -o a.folded", "takes one recording");
}

TEST_F(ExportCommand, LeavesFilesAsTheyWereWhenItFails) {
  write("older.folded", "kept");
  write("bad.data", "no recording at all");
  expect_failure("perfhost export -i bad.data -o older.folded", "bad.data");
  expect_failure("perfhost export -i bad.data -o new.folded", "bad.data");
  EXPECT_NE(run("trap '' XFSZ; ulimit -f 0; perfhost export -o older.folded").status, 0);
  expect_failure("perfhost export --format folded -o ./perf.data", "would replace the recording");
  expect_failure("perfhost export -i - --format folded -o perf.data <perf.data", "would replace");
  expect_failure("perfhost export -o nowhere/a.folded", "cannot write nowhere/a.folded");
  expect_failure("perfhost export --format folded -o /dev/full", "No space left");
  EXPECT_EQ(read("older.folded"), "kept");
  EXPECT_THAT(lines_of("ls -A | grep -e folded -e perfhost"), ElementsAre("older.folded"));
}

TEST_F(ExportCommand, ReplacesTheFileBehindALinkAndKeepsItsMode) {
  output_of("touch real && chmod 600 real && ln -s real link.folded");
  output_of("perfhost export -e faults -o link.folded");
  EXPECT_THAT(lines_of("stat -c %a real && cat real"), ElementsAre("600", "app;main;draw 4"));
}

TEST_F(ExportCommand, UnderSudoKeepsAnOwnerOrGivesTheFileToTheCaller) {
  if (geteuid() != 0) GTEST_SKIP() << "not root";
  output_of(
      "touch old.folded; chown 4242:4243 old.folded; export SUDO_UID=61234 SUDO_GID=61235\n"
      "perfhost export -o old.folded && perfhost export -o new.folded");
  EXPECT_THAT(lines_of("stat -c %u:%g old.folded new.folded"),
              ElementsAre("4242:4243", "61234:61235"));
}

}  // namespace
}  // namespace perfhost::test
