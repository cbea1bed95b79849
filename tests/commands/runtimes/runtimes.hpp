#pragma once

#include "support/folded_stacks.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {

// Its parameter is a release that config/install-runtimes has installed, such as "python-3.8", or
// else "system". That release's programs come first on the PATH of `in_runtime`.
class RuntimeTest : public LiveSandbox, public ::testing::WithParamInterface<std::string> {
 public:
  static std::string name_of(const ::testing::TestParamInfo<std::string>& release) {
    auto name = release.param;
    std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
    return name;
  }

 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (!is_system() && run("test -e " + prefix() + "/installed").status != 0)
      GTEST_SKIP() << "needs micromamba, to install " << GetParam();
  }

  static bool is_system() { return GetParam() == "system"; }
  static std::string prefix() { return is_system() ? "/usr" : "$BUILD/runtimes/" + GetParam(); }

  std::string in_runtime(const std::string& command) const {
    return output_of("PATH=" + prefix() + "/bin:$PATH; " + command);
  }

  // The programs to profile are in tests/commands/runtimes/programs.
  void copy_program(const std::string& name) const {
    output_of("cp -r $SOURCE/tests/commands/runtimes/programs/" + name + " .");
  }

  FoldedStacks stacks() const { return FoldedStacks(lines_of(FoldedStacks::command)); }
};

}  // namespace perfhost::test
