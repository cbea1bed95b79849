#include "running_agent.hpp"

namespace perfhost::test {
namespace {

using ::testing::Gt;
using ::testing::Pair;

using AgentUnit = RunningAgent;

TEST_F(AgentUnit, HasTheCapabilitiesToNameAnotherUsersCode) {
  if (run("perfhost doctor").out.find("BPF copies") == std::string::npos)
    GTEST_SKIP() << "this user cannot load a BPF program, or the kernel does not compile them";
  if (as_ordinary_user().empty()) GTEST_SKIP() << "needs an ordinary user who may record";
  write("app.py",
        "import time\n"
        "def busy():\n"
        "    while time.process_time() < 0.3: open('app.py').read()\n"
        "open('ready', 'w'); open('go').read(); busy(); open('over', 'w')\n");
  work("mkfifo go; /usr/bin/python3 app.py &");
  await("test -e ready");
  const auto granted = lines_of(
      "sed -n 's/^AmbientCapabilities=//p' $SOURCE/config/packaging/perfhost-agent.service | "
      "tr 'A-Z ' a-z, | sed s/cap_/+/g");
  const auto limits = fmt::format(
      "--no-new-privs --bounding-set -all,{0} --inh-caps -all,{0} --ambient-caps -all,{0} ",
      granted.at(0));
  start_agent("-F 199 -m 512K", as_ordinary_user() + limits);
  output_of("echo >go");
  await("test -e over");
  EXPECT_EQ(stop_agent(), 0);
  EXPECT_THAT(log(), Not(HasSubstr("missing")));
  EXPECT_THAT(stored(";<module>;(busy);.*syscall"), ElementsAre(Pair("busy", Gt(0))));
}

}  // namespace
}  // namespace perfhost::test
