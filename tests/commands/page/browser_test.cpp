// A browser is slow to start, so one test runs all the checks of a file in browser/.
#include "recordings.hpp"
#include "shop_recording.hpp"
#include "support/namesakes.hpp"
#include "support/sandbox.hpp"
#include "support/small_fleet.hpp"

namespace perfhost::test {
namespace {

template <typename Base>
class WithBrowser : public Base {
 protected:
  void SetUp() override {
    Base::SetUp();
    if (this->run("type node chromium && test -d $SOURCE/config/javascript/node_modules").status)
      GTEST_SKIP() << "needs node, chromium and a run of config/javascript/install";
  }

  void check(const std::string& file) const {
    const auto outcome = this->run("node $SOURCE/tests/commands/page/browser/" + file);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("ok 1 - "));
  }
};

// Uneven periods, a long time, many threads and a deep stack, which the shop has none of.
std::string long_recording() {
  SyntheticRecording recording;
  recording.with_stacks = true;
  for (std::uint32_t pid = 1; pid <= 10; ++pid)
    recording.name(0, pid, pid <= 3 ? "logger" : "worker");
  for (std::uint64_t function = 1; function <= 300; ++function) {
    recording.function(function << 12, "f" + std::to_string(function));
  }
  for (std::uint64_t index = 1; index <= 20'000; ++index) {
    SyntheticSample sample{.time = index * 180'000'000,
                           .ip = (index * index % 293 + 1) << 12,
                           .period = index % 7 == 0 ? 0 : index * 1'000'003,
                           .in_kernel = true};
    sample.pid = static_cast<std::uint32_t>(index % 10 + 1);
    if (index == 1) sample.callers.assign(120, (300 << 12) + 4);
    recording.sample(sample);
  }
  return recording.file();
}

class PageInBrowser : public WithBrowser<Sandbox> {
 protected:
  void export_pages() const {
    // First, since a script that is newer than the recording may not be what ran.
    for (const std::string file : {"app.py", "App.java", "app.js"})
      write(file, "first\nsecond of " + file + "\n");
    write("perf.data", shop_recording());
    write("perf.data.old", shop_recording(140));
    write("long.data", long_recording());
    write("languages.data", languages_recording());
    write("names.data", names_recording());
    write("crowd.data", crowd_recording());
    write("waits.data", waits_recording());
    write("wakers.data", wakers_recording());
    write("before.data", release_recording(false));
    write("after.data", release_recording(true));
    output_of(R"(set -e
        for name in long languages names crowd waits wakers; do
          perfhost export -i $name.data -o $name.html
        done
        perfhost export -o shop.html
        perfhost export -o shop.svg
        perfhost export -o empty.html --comms nobody
        perfhost export -o filtered.html --comms 'app,<b>'
        perfhost export -o again.html -i perf.data.old
        perfhost diff --format html >diff.html
        perfhost diff --format html before.data after.data >release.html
        perfhost diff --format html waits.data wakers.data >states.html
        head -c -200 shop.html >cut.html)");
  }
};

TEST_F(PageInBrowser, ShowsKnownSamples) {
  export_pages();
  check("known.mjs");
}

TEST_F(PageInBrowser, LeadsFromANameToAViewThatCanBeSent) {
  export_pages();
  check("navigation.mjs");
}

TEST_F(PageInBrowser, ShowsTheHostsAndWindowsOfAStore) {
  write("windows", small_fleet());
  output_of(write_windows("small.db") + " && " + write_windows("large.db"));
  write("windows", R"(60 a=b 3 main;f(int)
                      60 a=b 4 main;g@a.c;f(int)*
                      60 a=b 2 main;f(char)*
                      60 a=b 3 main;g@a.c
                      60 a=b 1 main;g@b.c)");
  output_of(write_windows("overloads.db"));
  output_of(R"(set -e
      perfhost export -i 'small.db?service=api' -o small.html
      perfhost export -i small.db -o whole.html
      perfhost export -i overloads.db -o overloads.html
      perfhost diff --format html 'small.db?build=41' 'small.db?build=42' >builds.html
      perfhost config store.detail-limit=20
      perfhost export -i 'large.db?service=api' -o large.html)");
  check("windows.mjs");
}

TEST_F(PageInBrowser, WorksInFirefox) {
  if (run("type firefox-esr || type firefox").status != 0) GTEST_SKIP() << "needs Firefox";
  export_pages();
  check("in_firefox.mjs");
}

using LivePageInBrowser = WithBrowser<LiveSandbox>;

TEST_F(LivePageInBrowser, ShowsARealProgram) {
  const std::string start = R"(
static volatile char pages[200][65536];
#define FAULT(first, count) { for (int i = first; i < first + count; ++i) pages[i][0] = 1; }
#define STAYS(count) void stays(void) FAULT(1, count)
#define GOES(count) void goes(void) FAULT(100, count)
)";
  write("old.c", start + "STAYS(20)\nGOES(50)\nint main(void) { stays(); goes(); }\n");
  write("new.c", start + "STAYS(90)\nint main(void) { stays(); }\n");
  output_of(R"(set -e
      every_fault='-e faults:u -c 1 --call-graph auto,2048'
      perfhost profile -o tree.html $every_fault tree-optimised
      cp $BUILD/tests/programs/tree-optimised renamed
      perfhost profile -o renamed.html $every_fault ./renamed
      perfhost diff --format html tree.data renamed.data >diff.html
      for build in old new; do
        cc -g $build.c -o $build && perfhost record -q -o $build.data $every_fault ./$build
      done
      perfhost diff --format html old.data new.data >builds.html
      perfhost config html.source-functions=0
      perfhost export -i tree.data -o private.html)");
  check("live.mjs");
}

TEST_F(LivePageInBrowser, AgreesWithReportOnWaitsAndWakers) {
  const auto outcome = run("perfhost profile -q --off-cpu known-waits reasons");
  if (outcome.err.find("perf_event_paranoid") != std::string::npos)
    GTEST_SKIP() << "this user may not sample the kernel: " << outcome.err;
  check("off_cpu.mjs");
}

TEST_F(LivePageInBrowser, AgreesWithReportOnExecOverloadsAndInlining) {
  output_of(record_namesakes("a"));
  output_of(record_namesakes("b", "cc -DNEVER_INLINE"));
  // What is beside the page that was sent is another page's.
  output_of(R"(set -e
      perfhost export -i a/perf.data -o a/perf.html
      mkdir sent
      perfhost export -i b/perf.data -o sent/perf.html
      cp a/perf.html sent
      perfhost diff --format html a/perf.data b/perf.data >diff.html)");
  check("agreement.mjs");
}

}  // namespace
}  // namespace perfhost::test
