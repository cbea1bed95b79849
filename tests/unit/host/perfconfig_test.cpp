#include "perfconfig/syntax.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

// "name=value" for each key, then the number of each wrong line.
Lines parsed(std::string_view text) {
  const auto document = perfconfig::parse(text);
  Lines lines;
  for (const auto& each : document.assignments) {
    if (!each.is_wrong) lines.push_back(each.name + "=" + each.value);
  }
  for (const auto& wrong : document.wrong_lines) lines.push_back(std::to_string(wrong.line));
  return lines;
}

TEST(Perfconfig, AFileAsPeopleTypeItReadsAsACleanOne) {
  for (const std::string text : {
           "[diff]\n\tcompute = ratio\n\torder = 2\n",
           "\xef\xbb\xbf[diff]\r\ncompute = ratio\r\norder = 2\r\n",
           "[diff]\rcompute = ratio\rorder = 2",
           "\n \t\n  [ diff ]  \ncompute=ratio\t \n\n   order \t=\t 2  \n\n",
           "[DIFF]\nCompute = \"ratio\"\nORDER = '2' ; two\n",
           "# one\n; two\n[diff] # three\ncompute = ratio; four\n#order = 1\norder = 2#five",
           "[diff] compute = ra\\\r\ntio\n[diff]\norder = \\\n  2\n",
       }) {
    EXPECT_THAT(parsed(text), ElementsAre("diff.compute=ratio", "diff.order=2")) << text;
  }
}

TEST(Perfconfig, ValuesHaveQuotesAndEscapes) {
  EXPECT_THAT(parsed(R"([a]
      folded = one   two "  # ; "three
      escapes = \t\n\b\"\\
      apostrophes = 'tis Ann's own
      literal = 'a\d "b" #'
      empty =
      bare # comment)"),
              ElementsAre("a.folded=one two   # ; three", "a.escapes=\t\n\b\"\\",
                          "a.apostrophes='tis Ann's own", R"(a.literal=a\d "b" #)",
                          "a.empty=", "a.bare=true"));
}

TEST(Perfconfig, SectionsHaveSubsections) {
  EXPECT_THAT(parsed("[a \"B \\\"c]\"]\nk = 1\n[a.d]\nk = 2\n"),
              ElementsAre("a.b \"c].k=1", "a.d.k=2"));
}

TEST(Perfconfig, AWrongLineCostsOnlyItself) {
  EXPECT_THAT(parsed("top = 1\n[a]\nb = \"open\nc: 1\nd = \\q\n= 1\ne = x\\\ny\n9 = 1\nf = 1"),
              ElementsAre("a.e=xy", "a.f=1", "1", "3", "4", "5", "6", "9"));
}

TEST(Perfconfig, KeysUnderAWrongHeaderJoinNoOtherSection) {
  EXPECT_THAT(parsed("[a]\nk = 1\n[b\nk = 2\n[]\nk = 3\n[c \"d]\nk = 4\n[e]\nk = 5"),
              ElementsAre("a.k=1", "e.k=5", "3", "5", "7"));
}

}  // namespace
}  // namespace perfhost::test
