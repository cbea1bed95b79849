#include "engine/query/name_choice.hpp"

#include <gmock/gmock.h>

namespace perfhost::query {
namespace {

std::vector<std::string> chosen(const std::string& wanted, std::vector<std::string> functions) {
  NameChoice choice({wanted});
  for (const auto& each : functions) {
    choice.note_exact(each);
    choice.note_short_forms(each);
  }
  choice.require_one_each();
  std::erase_if(functions, [&](const std::string& each) { return !choice.accepts(each); });
  return functions;
}

TEST(NameChoice, KnowsTheScopesOfEachLanguage) {
  for (const std::string name :
       {"app::Worker::run(int) const", "app::run<std::pair<int, int> >", "app::run[abi:cxx11]",
        "<app::Job as core::Task>::run", "main.run", "example.com/app.(*Worker).run",
        "main.run[go.shape.int]", "runtime.run.abi0", "run.constprop.0", "run@@LIB_1.2",
        "com.example.Worker.run(int)", "run (app.py:3)"}) {
    EXPECT_EQ(chosen("run", {name}).size(), 1) << name;
  }
  EXPECT_EQ(chosen("cold", {"main.cold"}).size(), 1);
  EXPECT_EQ(chosen("http.Get", {"net/http.Get"}).size(), 1);
  EXPECT_EQ(chosen("operator()", {"app::Job::operator()"}).size(), 1);
}

TEST(NameChoice, TakesNoOtherPartOfAName) {
  EXPECT_THAT(chosen("run", {"rerun", "run::inner", "main.run.func1", "call<app::run>", "run@plt",
                             "app::run::{{closure}}", "", "@", ")"}),
              ::testing::IsEmpty());
}

TEST(NameChoice, PrefersTheExactNameAndThenItsClones) {
  using ::testing::ElementsAre;
  EXPECT_THAT(chosen("run", {"a::run", "b::run", "run.part.0", "run"}), ElementsAre("run"));
  EXPECT_THAT(chosen("run", {"a::run", "run.part.0", "b::run", "run.isra.0"}),
              ElementsAre("run.part.0", "run.isra.0"));
  EXPECT_THAT(chosen("main", {"main.cold", "main.main"}), ElementsAre("main.main"));
  EXPECT_THROW(chosen("run", {"run<int>", "run<long>"}), std::runtime_error);
}

}  // namespace
}  // namespace perfhost::query
