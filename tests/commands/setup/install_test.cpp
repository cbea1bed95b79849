#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;

// Installed in one place and then moved, with the build out of the PATH.
class Installed : public LiveSandbox {
 protected:
  Installed() { output_of("cmake --install $BUILD --prefix first && mv first moved"); }

  std::string there(const std::string& command) const {
    return "export PATH=$PWD/moved/bin:$BUILD/tests/programs:/usr/bin:/bin; " + command;
  }

  Lines completions(const std::string& line) const {
    return lines_of(
        there("source moved/share/bash-completion/completions/perfhost; COMP_LINE='" + line +
              "'; COMP_POINT=${#COMP_LINE}; _perfhost; printf '%s\\n' \"${COMPREPLY[@]}\""));
  }

  void add_examples_for_this_user() const {
    output_of(
        "mkdir -p .local/share/perfhost/plugins && "
        "cp $BUILD/sdk/examples/*.so .local/share/perfhost/plugins");
  }
};

TEST_F(Installed, ProfilesAProgramAndOpensNothingOfTheCheckout) {
  output_of("cp $BUILD/tests/programs/known-counts .");
  output_of(there("perfhost record -e faults:u -c 1 ./known-counts"));
  EXPECT_THAT(output_of(there("perfhost report -s dso")), HasSubstr("known-counts"));
  EXPECT_THAT(output_of(there("perfhost plugins list | sed \"s|$BUILD|CHECKOUT|\"")),
              Not(HasSubstr("CHECKOUT")));
  EXPECT_EQ(run("grep -rlF -e $SOURCE moved/lib/cmake moved/lib/pkgconfig moved/share/man").out,
            "");
  EXPECT_THAT(output_of("moved/lib/perfhost/bin/perf --version"), HasSubstr("perf version 6.12."));
}

TEST_F(Installed, BuildsThePlainCExampleWithClangAndPkgConfig) {
  if (run("clang --version").status != 0) GTEST_SKIP() << "clang is not installed";
  EXPECT_THAT(lines_of(there("export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig; "
                             "clang -std=c11 -Wall -Werror -shared $(pkg-config --cflags perfhost) "
                             "moved/share/doc/perfhost/examples/page.c -o page.so && "
                             "perfhost plugins check page.so")),
              ElementsAre("sort-key/1 page ok"));
}

TEST_F(Installed, IsFoundByANewProjectWhichReplacesNoBundledFile) {
  output_of(
      there("perfhost plugins new pmu list && cmake -S list -B out -G Ninja && "
            "cmake --build out && cmake --install out --prefix moved"));
  EXPECT_THAT(output_of("grep perfhost_DIR out/CMakeCache.txt"), HasSubstr("/moved/lib/cmake/"));
  EXPECT_THAT(output_of(there("perfhost list retired")), HasSubstr("list.retired"));
  output_of("ls $(pkg-config --variable=plugindir moved/lib/pkgconfig/perfhost.pc)/list.so");
}

TEST_F(Installed, TheGuideWorksAsItIsWritten) {
  if (run("clang --version").status != 0) GTEST_SKIP() << "clang is not installed";
  const auto output = output_of(there(R"(
    sed -n '/^```sh/,/^```$/{/^```/!p}' moved/share/doc/perfhost/docs/extending/plugin-guide.md >guide.sh
    PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig bash -e guide.sh)"));
  for (const auto* sign : {"/usr/bin\n", "depth,samples", "acme.retired", " Page\n", " ok\n",
                           ".local/share/perfhost/plugins/directory.so"}) {
    EXPECT_THAT(output, HasSubstr(sign));
  }
  EXPECT_THAT(lines_of("head -n 1 perf.times"), ElementsAre(::testing::MatchesRegex("[0-9]+")));
}

TEST_F(Installed, HasAManPageForEachCommandAndMakesThemForPlugins) {
  if (run("man --version").status != 0) GTEST_SKIP() << "man is not installed";
  const auto page =
      run("MANWIDTH=100 man --warnings -l moved/share/man/man1/perfhost-stat-report.1");
  EXPECT_THAT(page.out, HasSubstr("--field-separator"));
  EXPECT_EQ(page.err, "");
  add_examples_for_this_user();
  EXPECT_THAT(output_of(there("perfhost --man | man -l -")), HasSubstr("namespace"));
  EXPECT_THAT(output_of(there("perfhost --man depths | man -l -")), HasSubstr("-i, --input FILE"));
}

TEST_F(Installed, CompletesInBash) {
  add_examples_for_this_user();
  EXPECT_THAT(completions("perfhost dep"), ElementsAre("depths"));
  EXPECT_THAT(completions("perfhost depths --inl"), ElementsAre("--inline"));
  EXPECT_THAT(completions("perfhost plugins "), ElementsAre("check", "info", "list", "new"));
  EXPECT_THAT(completions("perfhost report -s comm,names"), ElementsAre("comm,namespace"));
  EXPECT_THAT(completions("perfhost report --format=mark"), ElementsAre("markdown"));
  EXPECT_THAT(completions("perfhost stat -e faults,task-c"), Contains("faults,task-clock"));
  EXPECT_THAT(completions("perfhost record --event=task-c"), ElementsAre("task-clock"));
  EXPECT_THAT(completions("perfhost record -ge task-c"), ElementsAre("task-clock"));
  EXPECT_THAT(completions("perfhost report -g --no-ch"), ElementsAre("--no-children"));
  EXPECT_THAT(completions("perfhost report -s +names"), ElementsAre("+namespace"));
  EXPECT_THAT(completions("perfhost plugins new de"), ElementsAre("decoder", "demangler"));
  output_of("perfhost plugins new pmu acme");
  EXPECT_THAT(completions("perfhost --plugin ~/acme/events stat -e acme.r"),
              ElementsAre("acme.retired"));
  for (const auto* line :
       {"perfhost record -- ls -", "perfhost record grep -e ", "perfhost stat ls --"})
    EXPECT_THAT(completions(line), ::testing::IsEmpty());
}

TEST_F(Installed, CompletesInZsh) {
  if (run("zsh --version").status != 0) GTEST_SKIP() << "zsh is not installed";
  add_examples_for_this_user();
  output_of("perfhost plugins new pmu acme");
  write("type.zsh", R"(zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath=($PWD/moved/share/zsh/vendor-completions $fpath); autoload compinit; compinit -u'
zpty -w shell $'perfhost --no-pager depths --inl\t\C-aecho >typed '
zpty -w shell $'perfhost report -s comm,names\t\C-aecho >>typed '
zpty -w shell $'perfhost --plugin ~/acme/events stat --event=faults,acme.r\t\C-aecho >>typed '
zpty -w shell exit
while zpty -r shell; do :; done >/dev/null
cat typed)");
  EXPECT_THAT(
      lines_of(there("TERM=vt100 EDITOR= VISUAL= timeout 60 zsh type.zsh")),
      ElementsAre("perfhost --no-pager depths --inline", "perfhost report -s comm,namespace",
                  ::testing::EndsWith(" --event=faults,acme.retired")));
}

using Packages = LiveSandbox;

TEST_F(Packages, TheDebNamesItsLibrariesAndWorksUnpacked) {
  if (run("command -v dpkg-shlibdeps && command -v file").status != 0)
    GTEST_SKIP() << "no dpkg-dev";
  output_of(
      "cpack --config $BUILD/CPackConfig.cmake -G DEB -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd -B .");
  const auto depends = output_of("dpkg-deb -f perfhost_1.*.deb Depends");
  for (const auto* library : {"libc6", "libdw1", "libtraceevent1", "libzydis", "libpython3"}) {
    EXPECT_THAT(depends, HasSubstr(library));
  }
  output_of(
      "dpkg-deb -x perfhost_1.*.deb root && test -f root/usr/share/man/man1/perfhost.1.gz && "
      "root/usr/bin/perfhost record -e faults:u -c 1 known-counts");
  EXPECT_THAT(output_of("root/usr/bin/perfhost report -s dso"), HasSubstr("known-counts"));
  EXPECT_THAT(
      output_of("PYTHONPATH=root/usr/lib/python3/dist-packages $PRELOAD /usr/bin/python3 -c "
                "'import perfhost; print(next(perfhost.open().samples()).comm)'"),
      HasSubstr("known-counts"));
}

}  // namespace
}  // namespace perfhost::test
