#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class Embedded : public LiveSandbox {
 protected:
  void record(const std::string& options) const {
    output_of("cp $(which tree-optimised) app; perfhost record -q -N -m 32M -e page-faults -c 1 " +
              options + " ./app");
  }

  std::string views(const std::string& tool = "perfhost", const std::string& options = "") const {
    return output_of(tool + " report -s dso,sym,srcline " + options + "; " + tool +
                     " script -F +srcline " + options);
  }
  // As on a machine with another kernel, and none of the files.
  std::string views_elsewhere() const {
    return views("mkdir -p none; PROCFS_PATH=none SYSFS_PATH=none perfhost", "--symfs none");
  }
};

TEST_F(Embedded, GiveTheSameReportsWithoutAnyBinary) {
  for (const std::string options : {"", "-d -g", "--call-graph auto", "--call-graph dwarf -z"}) {
    record(options);
    const auto expected = views();
    EXPECT_THAT(expected, HasSubstr("call_tree.cpp:"));
    EXPECT_NE(views_elsewhere(), expected) << options;
    output_of("perfhost archive; rm app");
    EXPECT_EQ(views_elsewhere(), expected) << options;
  }
}

TEST_F(Embedded, AreMissedAloud) {
  record("");
  EXPECT_THAT(run("rm app; perfhost archive").err,
              ::testing::ContainsRegex("nothing is embedded for /.*/app"));
}

TEST_F(Embedded, OutrankAnotherBuildThatHasNoBuildId) {
  write("app.c",
        "char pages[99][4096]; void NAME(void) { for (int n = 0; n < 99; ++n) *pages[n] = 1; }\n"
        "int main(void) { NAME(); }\n");
  output_of(
      "for name in first other; do cc -DNAME=$name -Wl,--build-id=none app.c -o $name; done\n"
      "cp first app; perfhost record -q --embed-symbols -e page-faults:u -c 1 ./app\n"
      "cp other app; touch perf.data; perfhost archive");
  EXPECT_GE(samples_by("sym")["[.] first"], 98);
}

TEST_F(Embedded, ComeFromRecordAndAreIgnoredByPerf) {
  record("--embed-symbols --call-graph auto");
  if (part_needs_perf()) {
    EXPECT_EQ(samples_by("sym", "--no-children | sed 's/(int)//'", "perf")["[.] tree::touch"], 400);
    EXPECT_THAT(output_of("perf report --header-only"), HasSubstr("--embed-symbols"));
    EXPECT_EQ(output_of("perf buildid-list | sort"), output_of("perfhost buildid-list | sort"));
  }
  EXPECT_THAT(views_elsewhere(), HasSubstr("tree::relay"));
  expect_failure("perfhost record --embed-symbols -o - true", "needs a regular file");
}

TEST_F(Embedded, SurviveArchivingAgainAppendingAndInjecting) {
  record("--embed-symbols");
  const auto before = read("perf.data");
  output_of("rm app; perfhost archive -q --symfs none perf.data");
  EXPECT_EQ(read("perf.data"), before);
  output_of(
      "perfhost record -q -N -m 32M -e page-faults -c 1 --append true; perfhost inject -i "
      "perf.data -o "
      "copy");
  EXPECT_EQ(samples_by("sym")["[.] tree::touch"], 400);
  EXPECT_EQ(samples_by("sym", "-i copy")["[.] tree::touch"], 400);
}

TEST_F(Embedded, HoldAJitDump) {
  if (run("node --version").status != 0) GTEST_SKIP() << "node is not installed";
  write("hot.js",
        "function hot(n) { let x = 1; while (n--) x = x * 31 % 1000003; return x; }\n"
        "for (let turn = 0; turn < 200; turn++) hot(100000);\n");
  output_of("perfhost record -q -N -k mono -e cpu-clock:u node --perf-prof hot.js");
  const std::string view = "perfhost script -F ip,sym,srcline";
  const auto expected = output_of(view);
  EXPECT_THAT(expected, HasSubstr("hot.js:1"));
  EXPECT_EQ(output_of("perfhost archive; rm jit-*.dump; " + view), expected);
}

TEST_F(Embedded, ThatAreDamagedOrTooNewAreLeftOut) {
  record("--embed-symbols");
  const auto whole = read("perf.data");
  const std::size_t version = whole.rfind("PHSYMBOL") + 8;
  // The last byte is of the checksum. A change among the packed bits may leave their meaning alone.
  for (const auto& [offset, message] :
       std::map<std::size_t, std::string>{{version, "need a newer perfhost"},
                                          {version + 2, "are damaged"},
                                          {whole.size() - 1, "are damaged"}}) {
    auto bytes = whole;
    ++bytes[offset];
    write("perf.data", bytes);
    const auto outcome = run("perfhost report");
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_THAT(outcome.out, HasSubstr("tree::touch"));
  }
  expect_failure("perfhost record -q -o - true >piped; perfhost archive piped", "perfhost inject");
}

using EmbeddedElsewhere = Sandbox;

TEST_F(EmbeddedElsewhere, LeaveEveryFileOfTheCorpusAsItReads) {
  const char* corpus = std::getenv("PERFHOST_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "PERFHOST_CORPUS is not set";
  long archived = 0;
  for (const auto& name : lines_of("cut -f1 $PERFHOST_CORPUS/samples.tsv")) {
    if (!std::filesystem::is_regular_file(std::filesystem::path(corpus) / name)) continue;
    const std::string view = "perfhost report --header -I | grep -v 'captured on'";
    const auto before = run(
        ("cp $PERFHOST_CORPUS/" + name).append(" perf.data; chmod u+w perf.data; ").append(view));
    archived += run("perfhost archive").status == 0 ? 1 : 0;
    EXPECT_EQ(run(view).out, before.out) << name;
  }
  EXPECT_GT(archived, 10);
}

}  // namespace
}  // namespace perfhost::test
