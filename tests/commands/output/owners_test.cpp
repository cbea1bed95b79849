// Whose the outputs are, and who can read them.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "writers.hpp"

namespace perfhost::test {
namespace {

class Owners : public Writers {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
    Writers::SetUp();
  }

  static inline const std::string sudo = "export SUDO_UID=4242 SUDO_GID=4243; ";
};

TEST_F(Owners, EveryNewOutputIsTheCallersUnderSudo) {
  SyntheticRecording compiled;
  compiled.has_monotonic_clock = true;
  compiled.map(1, 1, 0x1000, 0x1000, folder / "out/jit-1.dump");
  write("compiled", compiled.file());
  Dump dump(false);
  dump.load(2, 0x5000, 4, "hot");
  auto commands = runners();
  for (auto& runner : commands) runner += " true";
  for (const std::string command :
       {"profile -e faults:u -o out/f.html true", "inject -i in -o out/f",
        "inject --jit -i compiled -o out/f", "export -i in --format folded -o out/f",
        "script -i out/in --per-event-dump", "config --user a.b=c",
        "buildid-cache --add $(which known-counts)"}) {
    commands.push_back("HOME=$PWD/out perfhost " + command);
  }
  commands.emplace_back("cd out; perfhost plugins new pmu fresh");
  if (part_needs(!with_tracefs().empty(), "needs tracefs"))
    commands.push_back(with_tracefs() + "perfhost trace -o out/f true");
  for (const auto& command : commands) {
    output_of("rm -r out; mkdir out; cp in out");
    write("out/jit-1.dump", dump.bytes);
    output_of(fmt::format("chmod 755 .; chown -R 4242:4243 out; {}{}", sudo, command));
    EXPECT_GT(lines_of("ls -A out").size(), 2) << command;
    EXPECT_EQ(output_of("find out ! -uid 4242 -o ! -gid 4243"), "") << command;
  }
}

TEST_F(Owners, AnExistingFileKeepsItsOwner) {
  for (const std::string command :
       {"perfhost stat -e faults:u -o out/f true", "perfhost export -i in --format folded -o out/f",
        ": >out/f; perfhost record -e faults:u -o out/f true",
        "cp in out/f; perfhost archive -f out/f",
        ": >out/f; PERF_CONFIG=out/f perfhost config a.b=c"}) {
    reset();
    output_of(fmt::format("chown 4242:77 out/f; chmod 640 out/f; {}{}", sudo, command));
    EXPECT_EQ(output_of("stat -c %u:%g:%a out/f"), "4242:77:640\n") << command;
  }
}

TEST_F(Owners, RootsOwnSettingsStayRoots) {
  output_of(sudo + "mkdir etc; perfhost config --system a.b=c; perfhost config --user a.b=c");
  EXPECT_THAT(lines_of("stat -c %u etc/perfconfig .perfconfig"), ElementsAre("0", "0"));
}

TEST_F(Owners, AFilePlantedInASharedFolderGetsNothing) {
  for (const std::string command :
       {"record -e faults:u -o out/f true", "export -i in --format folded -o out/f"}) {
    output_of("chmod 1777 out; : >out/f; chown 4321 out/f; perfhost " + command);
    EXPECT_EQ(output_of("stat -c %u out/f"), "0\n") << command;
  }
}

TEST_F(Owners, TheCacheShowsOthersNothingThatTheyCouldNotRead) {
  const auto other = as_ordinary_user();
  if (other.empty()) GTEST_SKIP() << "cannot become another user";
  const auto readable = [&](const std::string& cache) {
    return content_lines(run(other + "find " + cache + " -type f -readable").out);
  };
  output_of(
      "chmod 755 .; mkdir -m 700 private; mkdir shared; cp $(which known-counts) private/hidden; "
      "cp $(which tree-fp) public; perfhost buildid-cache --add public,private/hidden; "
      "perfhost --buildid-dir shared buildid-cache --add public,private/hidden");
  EXPECT_THAT(readable(".debug"), ElementsAre());
  EXPECT_THAT(readable("shared"), ElementsAre(HasSubstr("/public/")));
}

TEST_F(Owners, ACachedBuildOutlastsAnUpdateThatFails) {
  output_of("cp $(which known-counts) one; cp one two; perfhost buildid-cache --add one");
  const auto before = output_of("find .debug | sort");
  expect_failure("ulimit -f 1; perfhost buildid-cache --update two", "File too large");
  EXPECT_EQ(output_of("find .debug | sort"), before);
}

}  // namespace
}  // namespace perfhost::test
