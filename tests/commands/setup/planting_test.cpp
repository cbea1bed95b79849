// What root does with files that another user has left for it.
#include <unistd.h>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class AsRoot : public LiveSandbox {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
    LiveSandbox::SetUp();
  }
};

TEST_F(AsRoot, NoPluginIsTakenFromWhereAnotherCouldPlantIt) {
  const std::string fresh =
      "rm -rf a; mkdir -p a/b a/c; cp $BUILD/sdk/examples/depths.so a/b; ln -s ../b/depths.so "
      "a/c; ";
  const std::string use = "; PERFHOST_PLUGIN_PATH=$PWD/a/c perfhost depths --help";
  output_of(fresh + "chmod 1777 a/b" + use);
  for (const auto& [change, cause] : std::map<std::string, std::string>{
           {"chown 4321 a/b/depths.so", "depths.so belongs to user 4321"},
           {"chown -h 4321 a/c/depths.so", "c/depths.so belongs to user 4321"},
           {"chown 4321 a; export SUDO_UID=4321", "a belongs to user 4321"},
           {"chmod 777 a/b", "other users can write to"},
           {"chgrp 4321 a; chmod g+w a", "other users can write to"},
           {"chmod 666 a/b/depths.so", "other users can write to"}}) {
    expect_failure(std::string(fresh).append(change).append(use), cause);
  }
}

TEST_F(AsRoot, APluginThatTheCallerOfSudoNamesIsTaken) {
  output_of("cp $BUILD/sdk/examples/depths.so . && chown 4321 depths.so");
  expect_failure("perfhost --plugin ./depths.so depths --help", "belongs to user 4321");
  EXPECT_THAT(output_of("SUDO_UID=4321 perfhost --plugin ./depths.so depths --help"),
              HasSubstr("--inline"));
}

TEST_F(AsRoot, NoSettingIsTakenFromWhereAnotherCouldPlantIt) {
  write("home/.perfconfig", "[report]\nchildren = false\n");
  EXPECT_THAT(output_of("HOME=$PWD/home perfhost config -l"), HasSubstr("report.children=false"));
  for (const std::string start : {"HOME=$PWD/home", "PERF_CONFIG=home/.perfconfig"}) {
    const auto outcome = run("chmod 777 home; " + start + " perfhost config -l");
    EXPECT_THAT(outcome.out, Not(HasSubstr("report.children=false")));
    EXPECT_THAT(outcome.err, HasSubstr("other users can write to"));
  }
}

TEST_F(AsRoot, NoPlantedLinkIsWrittenThrough) {
  output_of(
      "perfhost record -e faults:u -c 1 true && mkdir secret && echo precious >secret/file && "
      "ln -s secret/file link && ln -s secret/new dangling && ln -s secret folder && "
      "ln -s /dev/null device && chown -h 4321 link dangling folder device");
  for (const std::string command :
       {"stat -e faults -o link true", "stat -e faults --append -o link true",
        "stat -e faults -o dangling true", "export --format folded -o link",
        "export --format folded -o folder/new", "export --format sqlite -o dangling",
        "record -e faults -o folder/file true", "record -e faults -o device true",
        "inject -i perf.data -o folder/new"}) {
    expect_failure("perfhost " + command, "a link that user 4321 made");
  }
  expect_failure("PERF_CONFIG=dangling perfhost config a.b=c", "a link that user 4321 made");
  output_of("perfhost record -e faults -o link true");
  EXPECT_THAT(lines_of("ls secret; cat secret/file"), ElementsAre("file", "precious"));
  output_of("ln -s secret/own own && perfhost stat -e faults -o own true && test -s secret/own");
}

TEST_F(AsRoot, AJitMapIsTakenOnlyFromTheUserOfItsProcess) {
  // The process is the shell's child, so no other test has a map by its name.
  const auto with_map_of = [&](const std::string& owner) {
    write("maker.sh",
          "setpriv --reuid 4321 sleep 60 & pid=$!\n"
          "until grep -q sleep /proc/$pid/comm; do :; done; echo $pid");
    const auto pid = lines_of("bash maker.sh >pid; cat pid").at(0);
    SyntheticRecording recording;
    recording.map(1, std::stoi(pid), 0x1000, 0x1000, "//anon");
    recording.sample({.time = 2, .ip = 0x1000, .pid = static_cast<std::uint32_t>(std::stoi(pid))});
    write("perf.data", recording.file());
    return output_of("map=/tmp/perf-" + pid + ".map; echo 1000 10 compiled >$map; chown " + owner +
                     " $map; perfhost script -F ip,sym; perfhost doctor perf.data; rm $map; kill " +
                     pid);
  };
  EXPECT_THAT(with_map_of("0"), HasSubstr("compiled"));
  EXPECT_THAT(with_map_of("4321"), HasSubstr("compiled"));
  EXPECT_THAT(with_map_of("4322"), ::testing::AllOf(Not(HasSubstr("1000 compiled")),
                                                    HasSubstr("it belongs to user 4322")));
}

}  // namespace
}  // namespace perfhost::test
