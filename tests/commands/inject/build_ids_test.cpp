#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class AddedBuildIds : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    if (!has_perf()) GTEST_SKIP() << "perf is not installed";
    // Only the program writes to that variable, so no library is sampled.
    output_of(
        "cp $BUILD/tests/programs/known-counts program && perf record -q -B -N -c 1 -o in "
        "-e mem:0x$(nm program | awk '/ watched$/ { print $1 }'):w:u ./program writes 5");
    id = lines_of("readelf -n program | awk '/Build ID/ { print $3 }'").at(0);
    entry = id + " " + (folder / "program").string();
  }

  Lines listed(const std::string& options) const {
    return lines_of("perfhost inject -i in -o out " + options +
                    " && perf buildid-list -i out | awk 'NF == 2'");
  }

  std::string id;
  std::string entry;
};

TEST_F(AddedBuildIds, AreThoseOfSampledFilesOrOfAll) {
  EXPECT_THAT(listed(""), ::testing::IsEmpty());
  EXPECT_THAT(listed("-b"), ElementsAre(entry));
  EXPECT_THAT(listed("--buildid-all"), ::testing::Contains(HasSubstr("libc.so")));
  output_of("mv out in");
  EXPECT_THAT(listed("-b"), ::testing::Contains(entry).Times(1));
}

TEST_F(AddedBuildIds, KeepNamesOnceTheFileIsGone) {
  output_of("perfhost inject -b -i in -o perf.data && perfhost inject -b -i in > pipe; rm program");
  for (const std::string tool : {"perf", "perfhost"}) {
    for (const std::string input : {"", "-i pipe"}) {
      const auto rows = samples_by("sym", input, tool);
      ASSERT_EQ(rows.size(), 1) << tool << input;
      EXPECT_THAT(rows.begin()->first, HasSubstr("perform")) << tool << input;
    }
  }
}

TEST_F(AddedBuildIds, AreNotTakenFromAFileThatWasReplaced) {
  output_of("cp $BUILD/tests/programs/tree-fp new && mv new program");
  EXPECT_THAT(run("perfhost inject -b -i in -o out").err, HasSubstr("no build id for"));
  EXPECT_THAT(listed("-b"), ::testing::IsEmpty());
  EXPECT_THAT(listed("-b --known-build-ids '" + entry + "'"), ElementsAre(entry));
  write("ids", "\xef\xbb\xbf" + entry + "\r\n");
  EXPECT_THAT(listed("--known-build-ids file://ids"), ElementsAre(entry));
  expect_failure("perfhost inject -i in --known-build-ids 'xyz /a'", "'xyz' is no build id");
}

}  // namespace
}  // namespace perfhost::test
