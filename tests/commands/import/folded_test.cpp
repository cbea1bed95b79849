#include <fmt/format.h>

#include "imported.hpp"

namespace perfhost::test {
namespace {

using namespace std::string_literals;
using FoldedImport = Imported;

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- != 0) all += text;
  return all;
}

TEST_F(FoldedImport, ACountIsBothSamplesAndPeriod) {
  write("in", "main;parse;copy 5\nmain;parse 3\nmain;draw;copy 2\nmain;parse 1\nmain;idle 0\n");
  EXPECT_THAT(rows("sample,period,sym", "-s sym"), ElementsAre("7|7|[.] copy", "4|4|[.] parse"));
}

TEST_F(FoldedImport, FilesAsPeopleSaveThemReadAsCleanOnes) {
  for (const auto* content : {"main;f(int, int) 5\nmain;g 3",                    //
                              "main;f(int, int) 5\r\nmain;g 3\r\n",              //
                              "main;f(int, int) 5\rmain;g 3\r",                  //
                              "\xef\xbb\xbfmain;f(int, int) 5\nmain;g 3\n",      //
                              "\n\nmain;f(int, int) 5\n \t\r\n\nmain;g 3\n\n",   //
                              "  main;f(int, int)  5 \t\nmain;g\t3\n",           //
                              "# of 7\nmain;f(int, int) 5\n#a;b 1\nmain;g 3\n",  //
                              "main; f(int, int) 5\n;main;;g; 3\n",              //
                              "main;f(int, int) 5.0\nmain;g 3.\n"}) {
    write("in", content);
    EXPECT_THAT(stacks(), ElementsAre("main;f(int, int) 5", "main;g 3")) << content;
  }
}

TEST_F(FoldedImport, SuffixesAreStrippedAndTheKernelHasItsFile) {
  write("in", "a_[j];b_[i];c_[0];d_[1];e_[w];read_[k] 4\na;read 2\na;table_[2] 1\n");
  EXPECT_THAT(rows("sample,dso,sym", "-s dso,sym"),
              ElementsAre("4|[kernel.kallsyms]|[k] read", "2|[unknown]|[.] read",
                          "1|[unknown]|[.] table_[2]"));
  EXPECT_THAT(stacks(), ::testing::Contains(::testing::StartsWith("a;b;c;d;e;read")));
}

TEST_F(FoldedImport, PySpyFramesHaveLines) {
  write("in",
        "<module> (app.py:3);work (lib (old)/work.py:12) 5\n"
        "<module> (app.py:3);work (lib (old)/work.py:14) 2\n"
        "<module> (app.py:4);f (libc.so.6) 1\n");
  EXPECT_THAT(rows("sample,sym", "-s sym"), ElementsAre("7|[.] work", "1|[.] f (libc.so.6)"));
  EXPECT_THAT(rows("sample,srcline", "-s srcline"),
              ::testing::IsSupersetOf({"5|work.py:12", "2|work.py:14"}));
}

TEST_F(FoldedImport, SamplesWithoutFramesAreCounted) {
  write("in", " 1\nmain;f 3\n");
  EXPECT_THAT(rows("overhead,sample", "-s sym"),
              ElementsAre(HasSubstr("75.00%|3"), HasSubstr("25.00%|1")));
}

TEST_F(FoldedImport, StacksMayBeOneFrameOrVeryLong) {
  write("in", "main 3\nstd::vector<int, A>::at 2\n");
  EXPECT_THAT(stacks(), ElementsAre("main 3", "std::vector<int, A>::at 2"));
  write("in", repeated(std::string(1000, 'f') + ';', 100) + "leaf 2\n");
  EXPECT_THAT(rows("sample,sym", "-s sym"), ElementsAre("2|[.] leaf"));
  write("in", repeated("main;f 1\n", 20'000));
  EXPECT_THAT(stacks(), ElementsAre("main;f 20000"));
}

TEST_F(FoldedImport, DeepStacksKeepAllTheirFrames) {
  const auto line = "main;" + repeated("walk;", 3000) + "leaf 2";
  write("in", line);
  EXPECT_THAT(stacks(), ElementsAre(line));
}

TEST_F(FoldedImport, FractionsAreRoundedOnlyIfThatChangesLittle) {
  write("in", "main;f 1000.4\nmain;g 2000.5\n");
  EXPECT_THAT(stacks(), ElementsAre("main;f 1000", "main;g 2001"));
  expect_refusal("main;f 1\nmain;g 0.25\n", "line 2: its count has a fraction");
}

TEST_F(FoldedImport, ABadLineIsNamed) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    expect_refusal(fmt::format("a;b 1{0}{0}a;c 2{0}a;d{0}", end),
                   "cannot read in: importer 'folded': line 4: it does not end in a count");
  }
  expect_refusal("a;b 1\na;c -2\n", "line 2: it does not end in a count");
  expect_refusal("a;b 1\na;c 99999999999999999999\n", "line 2: its count is too large");
  expect_refusal(repeated("a;b 9000000000000000000\n", 2), "line 2: its values add up to more");
  expect_refusal("a;b 1\n" + repeated("a;", 70'000) + "b 1\n", "line 2: it has over 65536 frames");
}

TEST_F(FoldedImport, TwoCountsGetAWarning) {
  write("in", "a;b 1 2\na;c 3 4\n");
  EXPECT_THAT(run("perfhost report --stdio -i in").err, HasSubstr("two counts"));
}

TEST_F(FoldedImport, Utf16IsNamed) {
  const auto little = "a\0;\0b\0 \0"s + "1\0\n\0"s;
  const auto big = '\0' + little.substr(0, little.size() - 1);
  for (const auto& content : {"\xff\xfe" + little, "\xfe\xff" + big, little, big}) {
    expect_refusal(content, "it is in UTF-16");
  }
}

TEST_F(FoldedImport, OtherTextIsNotClaimed) {
  for (const auto& content : {
           "not a recording at all"s,
           "these are the notes of day 2\n"s,
           "It ran well; see page 12\n"s,
           "root:x:0:0:root:/root:/bin/bash\ndaemon:x:1:1::/usr/sbin:/usr/sbin/nologin\n"s,
           "#include <a.h>\n#define N 1\nint main() {\n  for (;;) n++; // 1\n}\n"s,
           "x = f(y) + 1\nz = g(x) * 2\n"s,
           "width: 100\nheight: 200\n"s,
           "1\n2\n3\n4\n5\n6\n7\n8\n9\n"s,
           "1 2\n3 4\n5 6\n7 8\n"s,
           "name;age\nann;31\nbob;42\n"s,
           "# only a comment 1\n"s,
           "#!/bin/sh\nexit 1\n"s,
           repeated("function f(a){a++;return a};", 3000),
           "\xff\xfeh\0e\0l\0l\0o\0"s,
       }) {
    expect_refusal(content, "in is not a perf.data recording");
  }
}

}  // namespace
}  // namespace perfhost::test
