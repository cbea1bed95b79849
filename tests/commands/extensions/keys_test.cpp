#include "known_stacks.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;

using PluginKeys = KnownStacks;

TEST_F(PluginKeys, EveryFormOfAKeyOverAStackWorks) {
  const Counts callers = {{"parse", 5}, {"main", 3}, {"draw", 2}, {"walk", 6}, {"none", 4}};
  for (const auto* key :
       {"by_reference", "by_value", "noexcept", "profile_after", "profile_before", "lambda",
        "lambda_in_place", "plain_class", "class_with_profile", "member_with_profile"}) {
    EXPECT_EQ(samples_by(key, "", extended), callers) << key;
  }
  EXPECT_EQ(samples_by("height", "", extended), (Counts{{"1", 4}, {"2", 3}, {"3", 7}, {"5", 6}}));
}

TEST_F(PluginKeys, AKeySeesTheFilteredStack) {
  EXPECT_EQ(samples_by("height", "--hide 'walk|idle'", extended), (Counts{{"2", 9}, {"3", 7}}));
}

TEST_F(PluginKeys, AKeyThatCannotWorkSaysWhyInFewLines) {
  for (const auto& [parameter, message] : std::map<std::string, std::string>{
           {"const auto&", "needs a type"}, {"int", "a key takes a Sample"}}) {
    write("key.cpp",
          "#include <perfhost/sort_key.hpp>\nconstexpr auto key = [](" + parameter +
              ") { return 1; };\nPERFHOST_PLUGIN(perfhost::sort_key<key>(\"key\", \"Key\"))");
    EXPECT_THAT(
        run("g++ -std=c++20 -fsyntax-only -I $SOURCE/sdk/include key.cpp 2>&1 | grep -m 1 error:")
            .out,
        HasSubstr(message));
  }
}

TEST_F(PluginKeys, AKeyIsAFieldOfScript) {
  EXPECT_THAT(
      lines_of(extended + "script -F comm,by_reference,height | uniq -c"),
      ElementsAre("5 app parse 3", "3 app main 2", "2 app draw 3", "6 app walk 5", "4 app none 1"));
  EXPECT_THAT(lines_of(extended + "script -G -F +prefix --letters 3 --focus idle"),
              ::testing::Each(ContainsRegex("^app .* idl( |$)")));
}

TEST_F(PluginKeys, AKeysOptionHasItsDefaultInASetting) {
  const std::string only = "--focus idle ";
  EXPECT_EQ(samples_by("prefix", only, extended), (Counts{{"i", 4}}));
  write(".perfconfig", "[prefix]\nletters = 2\n");
  EXPECT_EQ(samples_by("prefix", only, extended), (Counts{{"id", 4}}));
  EXPECT_EQ(samples_by("prefix", only + "--letters 1 --letters 3", extended), (Counts{{"idl", 4}}));
  const auto outcome = run(extended + "report -s prefix --letters many");
  EXPECT_EQ(outcome.status, 129);
  EXPECT_THAT(outcome.err, HasSubstr("option --letters: expected a number"));
}

TEST_F(PluginKeys, AnOptionIsInTheHelpAndCompletionOfCommandsThatTakeIt) {
  for (const std::string command : {"report", "diff", "group"}) {
    EXPECT_THAT(output_of(extended + "help " += command),
                ContainsRegex("--letters COUNT +The length of the key"));
    EXPECT_THAT(lines_of(extended + "--complete=--lett " += command), Contains("--letters"));
  }
  EXPECT_THAT(output_of(extended + "help list"), Not(HasSubstr("--letters")));
  expect_failure(extended + "changes --letters 2", "--letters");
}

TEST_F(PluginKeys, AFormatHasAnOption) {
  EXPECT_EQ(output_of(extended + "group --format row-count"), "3 rows\n");
  EXPECT_EQ(output_of(extended + "group --format row-count --shout"), "3 ROWS\n");
  EXPECT_EQ(output_of(extended + "report --no-children -g none --format row-count --shout"),
            "3 ROWS\n");
}

TEST_F(PluginKeys, AFormatsOptionIsRefusedWithAnotherFormat) {
  for (const auto* command : {"export --shout --format folded", "report --shout --format csv",
                              "diff --shout perf.data perf.data"}) {
    const auto outcome = run(extended + command);
    EXPECT_EQ(outcome.status, 129) << command;
    EXPECT_THAT(outcome.err, HasSubstr("--shout")) << command;
  }
}

}  // namespace
}  // namespace perfhost::test
