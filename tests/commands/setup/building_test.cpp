// Building on other systems, and without a library.
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;

// The package tools are scripts that read the files "installed" and "offered", of names and
// versions.
class Dependencies : public Sandbox {
 protected:
  Dependencies() {
    write("bin/dpkg-query", "sed 's/^/installed /' installed");
    write("bin/apt-cache", R"(shift; set -f; while read -r name version; do for pattern; do
      case $name in $pattern) printf '%s:\n  Candidate: %s\n' $name $version;; esac; done; done <offered)");
    write("bin/apt-get", "echo apt-get \"$@\"");
    write("bin/sudo", "exec \"$@\"");
    write("bin/rpm", "grep -qx \"$3\" installed");
    write("bin/pacman", "grep -qx \"$2\" installed");
    output_of(R"(sed -i '1i#!/bin/bash' bin/*; chmod +x bin/*
      awk '$1 == "build" && $2 !~ /boost|fmt/ { print $2, 1 }' $SOURCE/config/packages.txt >installed)");
  }

  void SetUp() override {
    if (run("command -v dpkg").status != 0) GTEST_SKIP() << "needs dpkg to compare versions";
  }

  Outcome install_on(const std::string& system, const std::string& offered = "") const {
    write("os-release", system);
    write("offered", offered);
    return run("PATH=$PWD/bin:$PATH OS_RELEASE=./os-release $SOURCE/config/install-packages build");
  }
};

TEST_F(Dependencies, AreChosenByWhatAptOffers) {
  const std::string boost = "libboost-program-options";
  EXPECT_THAT(
      install_on("ID=debian", "libfmt-dev 9\n" + boost + "-dev 1.74\n" + boost + "1.74-dev 1.74\n" +
                                  boost + "1.81-dev 1.81.0-5\nlibipt-dev 2\n")
          .out,
      ::testing::EndsWith(" " + boost + "1.81-dev libfmt-dev libipt-dev\n"));
  EXPECT_THAT(install_on("ID=ubuntu\nID_LIKE=debian",
                         "libfmt-dev 9\n" + boost + "-dev 1.83\n" + boost + "1.88-dev 1.88\n")
                  .out,
              ::testing::EndsWith(" " + boost + "-dev libfmt-dev\n"));
  const auto too_old = install_on("ID=debian", "libfmt-dev 9\n" + boost + "-dev 1.74\n");
  EXPECT_NE(too_old.status, 0);
  EXPECT_THAT(too_old.err, HasSubstr("apt does not offer " + boost));
}

TEST_F(Dependencies, ThatAreNotOfferedAreNotAskedForEachTime) {
  output_of("printf 'libfmt-dev 9\\nlibboost-program-options1.83-dev 1.83\\n' >>installed");
  const auto outcome = install_on("ID=debian");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "");
}

TEST_F(Dependencies, AreOneCommandOnFedoraAndArch) {
  for (const auto& [system, column, command] :
       {std::tuple{"ID=fedora", "3", "sudo dnf install --skip-unavailable fmt-devel\n"},
        {"ID=endeavouros\nID_LIKE=arch", "4", "sudo pacman -S --needed fmt\n"}}) {
    output_of(std::string("awk '{ print $") + column +
              " }' $SOURCE/config/packages.txt | grep -v fmt >installed");
    const auto outcome = install_on(system);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(command));
    output_of("printf 'fmt\\nfmt-devel\\n' >>installed");
    EXPECT_EQ(install_on(system).status, 0);
  }
}

class WithoutLibraries : public LiveSandbox {};

TEST_F(WithoutLibraries, TheirPluginsAreNamedWhenAskedFor) {
  output_of(
      "cmake -S $SOURCE -B out -G Ninja "
      "-DPERFHOST_WITHOUT='ipt;pfm;ncursesw;sqlite3;libpq;python;perl'\n"
      "ninja -C out "
      "plugin-{top,browse,sqlite,postgresql,intel-pt,libpfm4,script-python,script-perl}\n"
      "cp $BUILD/bin/perfhost out/bin; cp -sn $BUILD/lib/perfhost/plugins/*.so "
      "out/lib/perfhost/plugins; touch a.py\n"
      "cp -sn $BUILD/lib/perfhost/*.so out/lib/perfhost\n"
      "perfhost record -q -e faults:u true");
  const std::string perfhost = "out/bin/perfhost ";
  for (const auto& [arguments, plugin, library] :
       {std::tuple{"top", "top", "ncursesw"},
        {"export -o a.db", "sqlite", "libsqlite3"},
        {"export --format postgresql", "postgresql", "libpq"},
        {"script -s a.py", "script-python", "Python's"},
        {"script -g perl", "script-perl", "libperl"}}) {
    expect_failure(perfhost + arguments,
                   std::string("the plugin ") + plugin + " was not built: it needs " + library);
  }
  for (const std::string arguments : {"report", "stat -o /dev/null true", "list", "--help"}) {
    const auto outcome = run(perfhost + arguments);
    EXPECT_EQ(outcome.status, 0) << arguments;
    EXPECT_EQ(outcome.err, "") << arguments;
  }
  EXPECT_THAT(output_of(perfhost + "plugins list"),
              AllOf(HasSubstr("needs libipt"), HasSubstr("needs libpfm")));
}

}  // namespace
}  // namespace perfhost::test
