// `annotate` and --symbols take a name without its scopes.
#include "sampled_file.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;

class ShortNames : public SampledFile {
 protected:
  void SetUp() override {
    write("app.cpp", R"(volatile int sink;
namespace app {
struct Worker { static void run(int); static void run(long); static void stop(); };
void Worker::run(int) { sink = 1; }
void Worker::run(long) { sink = 2; }
void Worker::stop() { sink = 3; }
void stop() { sink = 4; }
void wait() { sink = 5; }
void rerun() { sink = 6; }
}
void wait() { sink = 7; }
int main() {}
)");
    output_of("c++ app.cpp -o app");
    const auto functions = functions_of("app");
    // So many that a reader has passed some on before it meets the rest.
    std::vector<Stack> places(many, {functions.at("app::wait()").offset});
    for (const auto* name : {"app::Worker::run(int)", "app::Worker::run(long)", "app::stop()",
                             "app::Worker::stop()", "app::rerun()", "wait()"}) {
      places.push_back({functions.at(name).offset});
    }
    sample("app", places);
  }

  Lines annotated(const std::string& name) const {
    return lines_of("perfhost annotate --stdio " + name + " | sed -n 's/.* <\\(.*\\)>:$/\\1/p'");
  }

  static constexpr std::size_t many = 200'000;
};

TEST_F(ShortNames, ChooseTheOneFunctionThatFits) {
  for (const std::string name : {"run", "Worker::run"}) {
    EXPECT_THAT(annotated(name), ElementsAre("app::Worker::run", "app::Worker::run"));
    EXPECT_THAT(
        lines_of("perfhost script -G -F ip,sym --symbols " + name + " | awk '{ print $2 }'"),
        ElementsAre("app::Worker::run", "app::Worker::run"));
    EXPECT_THAT(output_of("perfhost report --stdio --symbols " + name),
                HasSubstr("# symbol: app::Worker::run\n"));
  }
  EXPECT_EQ(samples_by("dso", "--symbols run,Worker::stop"), (Counts{{"app", 3}}));
  expect_failure("perfhost annotate --stdio un", "no samples in a function named 'un'");
}

TEST_F(ShortNames, YieldToAnExactNameThatComesLater) {
  EXPECT_THAT(annotated("wait"), ElementsAre("wait"));
  EXPECT_EQ(samples_by("dso", "--symbols wait"), (Counts{{"app", 1}}));
  EXPECT_THAT(lines_of("perfhost script -G -F ip,sym --symbols wait | awk '{ print $2 }'"),
              ElementsAre("wait"));
  EXPECT_THAT(lines_of("perfhost export --format folded -o - --symbols wait"),
              ElementsAre("app;wait 1"));
}

TEST_F(ShortNames, ThatFitSeveralAreAnErrorWhichListsThem) {
  for (const std::string command : {"annotate --stdio", "report --stdio --symbols",
                                    "script --symbols", "export --format folded -o - --symbols"}) {
    const auto outcome = run("perfhost " + command + " stop");
    EXPECT_NE(outcome.status, 0) << command;
    EXPECT_EQ(outcome.out, "") << command;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("'stop' fits 2 functions"), HasSubstr(" app::stop\n"),
                                   HasSubstr(" app::Worker::stop\n")));
  }
}

}  // namespace
}  // namespace perfhost::test
