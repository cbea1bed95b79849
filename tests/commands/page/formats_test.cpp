#include "shop_recording.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class PageFormats : public Sandbox {
 protected:
  PageFormats() {
    write("perf.data", shop_recording());
    write("perf.data.old", shop_recording(140));
  }

  Lines titles(const std::string& options) const {
    return lines_of("perfhost export --format svg " + options +
                    " | sed -n 's/.*<title>\\(.*\\)<.title>.*/\\1/p' | sort");
  }
};

TEST_F(PageFormats, SvgHasABoxForEachPath) {
  EXPECT_THAT(titles("--comms app"),
              ElementsAre("all (90 samples, 100.00%)", "app (90 samples, 100.00%)",
                          "copy (30 samples, 33.33%)", "copy (40 samples, 44.44%)",
                          "main (90 samples, 100.00%)", "parse (60 samples, 66.67%)",
                          "walk (30 samples, 33.33%)", "walk (30 samples, 33.33%)",
                          "walk (30 samples, 33.33%)"));
  EXPECT_THAT(titles("-e task-clock"),
              ElementsAre("all (4 samples, 100.00%)", "app (4 samples, 100.00%)",
                          "main (4 samples, 100.00%)", "walk (4 samples, 100.00%)"));
  EXPECT_THAT(titles("--comms nobody"), ElementsAre("all (0 samples, 100.00%)"));
  EXPECT_THAT(run("perfhost export -o all.svg").err, HasSubstr("only cpu-clock is exported"));
}

TEST_F(PageFormats, APageIsTheSameEachTime) {
  EXPECT_EQ(output_of("perfhost export --format html"),
            output_of("PERFHOST_THREADS=1 perfhost export --format html"));
  EXPECT_EQ(output_of("perfhost diff --format html"),
            output_of("perfhost export --format html -i perf.data.old -i perf.data"));
}

TEST_F(PageFormats, DiffRefusesWhatThePageWouldIgnore) {
  for (const std::string option : {"--compute ratio", "--order 0", "--sort comm", "--baseline-only",
                                   "--period", "--formula", "--noise", "--fail-above 1"}) {
    expect_failure("perfhost diff --format html " + option, option.substr(0, option.find(' ')));
  }
  output_of("perfhost config diff.compute=ratio && perfhost diff --format html");
  expect_failure("perfhost diff --format svg", "format 'svg' cannot show a comparison");
}

TEST_F(PageFormats, DiffNeedsAnEventInCommon) {
  const auto outcome = run("perfhost diff --format html --comms nobody");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("perf.data.old and perf.data have samples of no event"));
  EXPECT_EQ(outcome.out, "");
}

TEST_F(PageFormats, ABadSettingIsNamed) {
  expect_failure("perfhost config html.source-functions=few && perfhost export -o page.html",
                 "html.source-functions: expected a number");
  EXPECT_FALSE(std::filesystem::exists(folder / "page.html"));
}

}  // namespace
}  // namespace perfhost::test
