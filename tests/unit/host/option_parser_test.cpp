#include "option_parser.hpp"

#include <gmock/gmock.h>

#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>

namespace perfhost::host {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// The parse, written as "name=value", "!name" and "| rest".
std::string parse(const std::vector<std::string>& arguments) {
  const std::vector<Option> options = {{"output", 'o', PERFHOST_VALUE_REQUIRED},
                                       {"fields", 'F', PERFHOST_VALUE_REQUIRED},
                                       {"separator", 'x', PERFHOST_VALUE_REQUIRED},
                                       {"compress", 'z', PERFHOST_VALUE_ATTACHED},
                                       {"graph", 'g', PERFHOST_VALUE_OPTIONAL},
                                       {"all", 'a'},
                                       {"pid", 'p', PERFHOST_VALUE_REQUIRED},
                                       {"children"},
                                       {"header"},
                                       {"header-only"},
                                       {"no-cache"}};
  const auto parsed = parse_arguments(options, arguments);
  std::string text;
  for (const auto& use : parsed.uses) {
    text += (use.negated ? "!" : "") + options[use.option].long_name;
    text += use.value ? "=" + *use.value + " " : " ";
  }
  text += "|";
  for (const auto& word : parsed.rest) text += " " + word;
  return text;
}

TEST(OptionParser, TakesAttachedValues) {
  EXPECT_EQ(parse({"-oFILE", "-x;", "-F+pid", "--output=a=b"}),
            "output=FILE separator=; fields=+pid output=a=b |");
  EXPECT_EQ(parse({"-F 1000"}), "fields=1000 |");
  EXPECT_EQ(parse({"-x ", "-x", " ", "-x=", "--separator="}),
            "separator=  separator=  separator== separator= |");
}

TEST(OptionParser, TakesRequiredValuesThatLookLikeOptions) {
  EXPECT_EQ(parse({"-F", "-pid", "-o", "-", "--fields", "--all"}),
            "fields=-pid output=- fields=--all |");
}

TEST(OptionParser, OptionalValuesLeaveTheWorkloadAlone) {
  EXPECT_EQ(parse({"-z=1", "-z2", "--compress=3", "-z", "ls"}),
            "compress=1 compress=2 compress=3 compress | ls");
  EXPECT_EQ(parse({"-g", "none", "-g", "-a", "-g"}), "graph=none graph all graph |");
}

TEST(OptionParser, BundlesShortOptions) {
  EXPECT_EQ(parse({"-aF99", "-ao", "file"}), "all fields=99 all output=file |");
}

TEST(OptionParser, StopsAtTheWorkload) {
  EXPECT_EQ(parse({"-a", "ls", "-a", "--", "x"}), "all | ls -a -- x");
  EXPECT_EQ(parse({"--", "-a"}), "| -a");
}

TEST(OptionParser, NegatesAndMatchesPrefixes) {
  EXPECT_EQ(parse({"--no-children", "--chil", "--no-chi", "--cache", "--no-cache", "--no-graph"}),
            "!children children !children !no-cache no-cache !graph |");
  EXPECT_EQ(parse({"--header", "--header-o"}), "header header-only |");
}

TEST(OptionParser, NamesEachMistake) {
  const auto fails = [](const char* text) { return ThrowsMessage<UsageError>(HasSubstr(text)); };
  EXPECT_THAT([] { parse({"--head"}); }, fails("ambiguous: it could be --header or --header-only"));
  EXPECT_THAT([] { parse({"--chidlren"}); }, fails("Did you mean --children?"));
  EXPECT_THAT([] { parse({"-aQ"}); }, fails("unknown option -Q"));
  EXPECT_THAT([] { parse({"-o"}); }, fails("-o needs a value"));
  EXPECT_THAT([] { parse({"--all=1"}); }, fails("--all takes no value"));
  EXPECT_THAT([] { parse_number<unsigned>("-1"); }, fails("not negative"));
  EXPECT_THAT([] { parse_number<unsigned>("12x"); }, fails("expected a number"));
  EXPECT_THAT([] { parse_number<std::uint16_t>("70000"); }, fails("out of range"));
}

TEST(Suggestions, RankNearNamesFirst) {
  EXPECT_THAT(nearest_names("reprot", {"record", "report", "script"}), ElementsAre("report"));
  EXPECT_THAT(nearest_names("src", {"srcfile", "srcline", "dso"}),
              ElementsAre("srcfile", "srcline"));
}

}  // namespace
}  // namespace perfhost::host
