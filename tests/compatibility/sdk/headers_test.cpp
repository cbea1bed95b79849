#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class Headers : public Sandbox, public ::testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (run(std::string("command -v ") + GetParam()).status != 0)
      GTEST_SKIP() << GetParam() << " is not installed";
  }

  void expect_to_compile(const std::string& options) const {
    const auto outcome = run(GetParam() + std::string(" -fsyntax-only -Wall -Wextra -Wpedantic ") +
                             "-Wshadow -Wconversion -Werror " + options);
    EXPECT_EQ(outcome.status, 0) << options << "\n" << outcome.err;
  }
};

TEST_P(Headers, KeepTheLayoutOfEachRelease) {
  for (const std::string includes : {"sdk/include", "tests/compatibility/sdk/1.0/include"}) {
    const auto rest =
        " -I $SOURCE/" + includes + " -include $SOURCE/tests/compatibility/sdk/layout.h /dev/null";
    expect_to_compile("-x c -std=c11" + rest);
    expect_to_compile("-x c++ -std=c++20" + rest);
  }
}

TEST_P(Headers, EachCompilesAlone) {
  std::string c_files;
  std::string cpp_files;
  for (const auto& header : lines_of("ls $SOURCE/sdk/include/perfhost/ | grep -F .h")) {
    const bool is_c = header.ends_with(".h");
    const auto file = header + (is_c ? ".c" : ".cpp");
    write(file, "#include <perfhost/" + header + ">\n");
    (is_c ? c_files : cpp_files) += " " + file;
  }
  expect_to_compile("-I $SOURCE/sdk/include -std=c11" + c_files);
  expect_to_compile("-I $SOURCE/sdk/include -std=c++20 -x c++" + c_files + cpp_files);
}

INSTANTIATE_TEST_SUITE_P(Sdk, Headers, ::testing::Values("gcc", "clang"),
                         [](const auto& test) { return test.index == 0 ? "Gcc" : "Clang"; });

}  // namespace
}  // namespace perfhost::test
