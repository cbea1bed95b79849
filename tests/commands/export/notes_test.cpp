// What a file that is made to be sent says of its recording, and what it does not.
#include <unistd.h>

#include "known_recording.hpp"

namespace perfhost::test {
namespace {

class Sent : public KnownRecording, public ::testing::WithParamInterface<std::string> {
 protected:
  // With what is compressed in it unpacked.
  std::string text_of(const std::string& options) const {
    output_of("perfhost export -o out --format " + GetParam() + " " + options);
    if (GetParam() == "pprof") return output_of("zcat <out");
    if (GetParam() != "html") return read("out");
    return read("out") + output_of(R"sh(/usr/bin/python3 -c '
import base64, re, zlib
text = re.search("id=.description[^>]*>([^<]*)", open("out").read())[1]
print(zlib.decompress(base64.b64decode(text + "==")).decode())')sh");
  }
};

TEST_P(Sent, SaysWhatDoctorWould) {
  EXPECT_THAT(text_of(""), Not(::testing::ContainsRegex("were lost|filtered by|no call stacks")));
  auto flawed = recording();
  flawed.lost(2'000'000'000, 45);
  write("perf.data", flawed.file());
  EXPECT_THAT(text_of(""), HasSubstr("45 samples were lost, 75.0% of all"));
  EXPECT_THAT(text_of("--comms app"), HasSubstr("45 samples were lost, 75.0% of all"));

  SyntheticRecording flat;
  flat.sample({.time = 1, .ip = 0x1000});
  write("perf.data", flat.file());
  const auto text = text_of("");
  EXPECT_THAT(text, HasSubstr("the samples have no call stacks"));
  EXPECT_THAT(text, HasSubstr("no names for 100.0% of the samples"));

  const auto whole = recording().pipe();
  write("perf.data", whole.substr(0, whole.size() - 20));
  EXPECT_THAT(text_of(""), HasSubstr("perf.data is damaged"));
}

TEST_P(Sent, SaysHowItWasFiltered) {
  EXPECT_THAT(text_of("-e cycles --comms app"),
              HasSubstr("filtered by --event cycles --comms app, which leaves 10 of 15 samples"));
  EXPECT_THAT(text_of("--max-stack 2"), HasSubstr("filtered by --max-stack 2"));
  EXPECT_THAT(text_of("--pid 9"), HasSubstr("has no samples (the filter left out all 15)"));
}

TEST_P(Sent, HasTheProgramButNeitherItsArgumentsNorTheHost) {
  const auto recorded = run(
      "cp $BUILD/tests/programs/known-counts my-long-named-program && perfhost record -e faults:u "
      "-c 1 ./my-long-named-program faults 10 --password=HIDDEN");
  if (!std::filesystem::exists(folder / "perf.data.old"))
    GTEST_SKIP() << "cannot record here: " << recorded.err;
  const auto host = lines_of("uname -n").at(0);
  auto bytes = read("perf.data");
  const auto at = bytes.rfind(std::string("\0\0\0", 3) + host + '\0');
  ASSERT_NE(at, bytes.npos);
  write("perf.data", bytes.replace(at + 3, 7, std::string("HIDDEN\0", 7)));
  ASSERT_THAT(output_of("perfhost report --header-only"), HasSubstr("hostname : HIDDEN"));
  const auto text = text_of("");
  EXPECT_THAT(text, HasSubstr("my-long-named-p"));
  EXPECT_THAT(text, Not(HasSubstr("HIDDEN")));
}

INSTANTIATE_TEST_SUITE_P(Export, Sent,
                         ::testing::Values("html", "svg", "pprof", "firefox", "speedscope",
                                           "callgrind", "trace-event"),
                         [](const auto& test) {
                           return test.param.substr(0, test.param.find('-'));
                         });

using SqliteFile = KnownRecording;

TEST_F(SqliteFile, IsNoMoreOpenThanItsRecordings) {
  EXPECT_THAT(lines_of(R"(set -e; umask 0
      cp perf.data open.data; chmod 644 open.data; chmod 400 perf.data
      perfhost export -o private.db
      perfhost export -i open.data -o open.db
      perfhost export -i open.data -i perf.data -o both.db
      cp -p open.db later.db; perfhost export -o later.db
      perfhost export -i open.data -o private.db
      stat -c %a private.db open.db both.db later.db)"),
              ElementsAre("600", "644", "600", "600"));
  write("stream", recording().pipe());
  EXPECT_EQ(output_of("cat stream | perfhost export -i - -o piped.db && stat -c %a piped.db"),
            "600\n");
}

TEST_F(SqliteFile, UnderSudoBelongsToTheCaller) {
  if (geteuid() != 0) GTEST_SKIP() << "not root";
  EXPECT_EQ(output_of("SUDO_UID=61234 SUDO_GID=61235 perfhost export -o a.db; stat -c %u:%g a.db"),
            "61234:61235\n");
}

TEST_F(SqliteFile, GainsTheTableOfNotes) {
  if (run("command -v sqlite3").status != 0) GTEST_SKIP() << "sqlite3 is not installed";
  EXPECT_THAT(lines_of(R"(set -e
      perfhost export -o a.db
      sqlite3 a.db 'DROP TABLE recording_notes'
      perfhost export -o a.db --pid 1
      sqlite3 a.db 'SELECT recording_id, kind, text FROM recording_notes')"),
              ElementsAre("2|filtered|filtered by --pid 1, which leaves 14 of 15 samples"));
}

}  // namespace
}  // namespace perfhost::test
