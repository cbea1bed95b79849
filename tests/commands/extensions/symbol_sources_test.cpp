#include "known_stacks.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::Key;

class SymbolSources : public Sandbox {
 protected:
  // Samples at the offsets 0x110, 0x210 and 0x290 of two stripped programs.
  SymbolSources() {
    output_of("strip -o one $BUILD/tests/programs/tree-without-build-id && cp one two");
    SyntheticRecording recording;
    for (std::uint32_t pid = 0; const auto* name : {"one", "two"}) {
      recording.map(0, ++pid, 0x400000, 0x1000, folder / name);
      for (const std::uint64_t offset : {0x110, 0x210, 0x290})
        recording.sample({.time = 1, .ip = 0x400000 + offset, .pid = pid});
    }
    write("perf.data", recording.file());
  }
};

TEST_F(SymbolSources, APluginGivesAStrippedProgramNamesAndLines) {
  const auto tool = "INVENT_NAMES=1 " + extended;
  EXPECT_EQ(samples_by("sym", "", tool), (Counts{{"[.] first", 2}, {"[.] shape::area", 4}}));
  EXPECT_EQ(samples_by("srcline", "--symbols shape::area", tool),
            (Counts{{"shape.cpp:7", 2}, {"shape.cpp:9", 2}}));
  EXPECT_THAT(
      lines_of(tool + "script -F ip,sym,symoff --pid 1"),
      ElementsAre("400110 first+0x10", "400210 shape::area+0x10", "400290 shape::area+0x90"));
}

TEST_F(SymbolSources, OneWhoseVariableIsNotSetIsNotAsked) {
  EXPECT_THAT(samples_by("sym", "", extended), Not(Contains(Key("[.] first"))));
}

TEST_F(SymbolSources, AFailureIsOneWarningAndOthersAreStillAsked) {
  const auto outcome = run("FAIL_TO_NAME=1 INVENT_NAMES=1 " + extended + "report -s sym");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("shape::area"));
  EXPECT_THAT(content_lines(outcome.err),
              ElementsAre(HasSubstr("'failing': the archive is closed")));
}

class RecordedPrograms : public LiveSandbox {
 protected:
  // Its function tree::touch has 400 faults.
  void record_stripped(const std::string& program) const {
    output_of("cp $BUILD/tests/programs/" + program +
              " whole && strip -o app whole && perfhost record -N -e faults:u -c 1 ./app");
  }
};

TEST_F(RecordedPrograms, TheExampleReadsWhatNmWrote) {
  for (const auto* program : {"tree-optimised", "tree-fixed-address"}) {
    record_stripped(program);
    output_of("nm -S whole >app.nm");
    EXPECT_THAT(samples_by("sym"), Not(Contains(Key("[.] tree::touch"))));
    EXPECT_THAT(samples_by("sym", "", extended), Contains(std::pair("[.] tree::touch", 400)));
  }
}

TEST_F(RecordedPrograms, APluginFindsAFileAndTheHostChecksItsBuild) {
  record_stripped("tree-optimised");
  EXPECT_THAT(samples_by("sym", "", "ARCHIVED_FILE=$PWD/whole " + extended),
              Contains(std::pair("[.] tree::touch", 400)));
  EXPECT_THAT(samples_by("sym", "", "ARCHIVED_FILE=$BUILD/tests/programs/tree-fp " + extended),
              Not(Contains(Key(HasSubstr("tree::")))));
}

}  // namespace
}  // namespace perfhost::test
