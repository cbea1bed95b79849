// Source text is shown only if it can be what was compiled.
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class EditedSource : public LiveSandbox {
 protected:
  void record(const std::string& compiler) const {
    write("app.c", R"(static volatile char pages[100][4096];
void work(void) {
  for (int page = 0; page < 100; ++page) pages[page][0] = 1;
}
int main(void) {
  work();
}
)");
    output_of("touch -d '2 hours ago' app.c; " + compiler +
              " app.c -o app; touch -d '1 hour ago' app");
    output_of("perfhost record -q -e page-faults:u -c 1 ./app");
  }

  void expect_text() const {
    for (const auto& command : commands) {
      const auto outcome = run(command);
      EXPECT_THAT(outcome.out, HasSubstr("pages[page][0]")) << command;
      EXPECT_THAT(outcome.err, Not(HasSubstr("not shown"))) << command;
    }
  }

  void expect_no_text(const std::string& reason) const {
    for (const auto& command : commands) {
      const auto outcome = run(command);
      EXPECT_EQ(outcome.status, 0) << command;
      EXPECT_THAT(outcome.out, Not(HasSubstr("pages[page]"))) << command;
      EXPECT_THAT(outcome.err, HasSubstr("app.c " + reason)) << command;
    }
    EXPECT_THAT(lines_of("perfhost annotate --by-line work"),
                ::testing::Contains("100.00 : 3 app.c:3"));
    expect_failure("perfhost probe -x app -D 'work;*pages*'", reason);
  }

  const Lines commands = {"perfhost annotate work", "perfhost annotate --stdio2 work",
                          "perfhost annotate --by-line --format csv work",
                          "perfhost probe -x app -L work"};
};

TEST_F(EditedSource, IsKnownByItsChecksum) {
  if (run("clang --version").status != 0) GTEST_SKIP() << "clang is not installed";
  record("clang -gdwarf-5");
  output_of("touch app.c");
  expect_text();
  output_of("sed -i 's/$/\\r/' app.c");
  expect_text();
  output_of("sed -i 's/= 1;/= 2;/' app.c; touch -d '2 hours ago' app.c");
  expect_no_text("has changed");
}

TEST_F(EditedSource, IsKnownByItsDate) {
  record("gcc -g");
  expect_text();
  output_of("mkdir kept; cp app.c kept; sed -i 's/= 1;/= 2;/' app.c");
  expect_no_text("is newer than the program");
  EXPECT_THAT(output_of("perfhost annotate work --prefix kept --prefix-strip 99"),
              HasSubstr("[0] = 1;"));
}

TEST_F(EditedSource, IsKnownByItsFunctionsIfTheProgramIsALaterCopy) {
  record("gcc -gdwarf-4");
  output_of("sed -i '1i // A new line.' app.c; touch -d '1 minute ago' app.c; touch app");
  expect_no_text("has changed");
}

TEST_F(EditedSource, MayDefineFunctionsByMacros) {
  write("app.c", R"(#define DEFINE(name) int name##_impl(void) { return 1; }
int main(void) { return 0; }
DEFINE(one)
DEFINE(two)
void* all[] = {one_impl,
               two_impl};
)");
  EXPECT_THAT(output_of("gcc -g app.c -o app; perfhost probe -x app -L main"),
              HasSubstr("return 0"));
}

}  // namespace
}  // namespace perfhost::test
