// With little memory or few descriptors, a command gives every name or says that it cannot.
#include <fmt/format.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class Scarcity : public LiveSandbox {
 protected:
  void expect_all_or_a_complaint(const std::string& limit, int first, int step) const {
    output_of(
        "objcopy --compress-debug-sections $(which tree-optimised) app\n"
        "perfhost record -q -N -e page-faults:u -c 1 -g ./app");
    const std::string command = "exec perfhost script -F ip,sym,srcline";
    const auto whole = output_of(command);
    ASSERT_THAT(whole, HasSubstr("call_tree.cpp"));
    int whole_runs = 0;
    for (int value = first; whole_runs < 3; value += step) {
      ASSERT_LT(value, first + 200 * step) << "it never succeeds";
      const auto outcome = run(fmt::format("(ulimit {} {}; {})", limit, value, command));
      if (outcome.out == whole) {
        ++whole_runs;
      } else {
        EXPECT_NE(outcome.err, "") << value << " gave status " << outcome.status << ":\n"
                                   << outcome.out;
      }
    }
  }
};

TEST_F(Scarcity, OfDescriptorsIsSaid) { expect_all_or_a_complaint("-n", 4, 1); }

TEST_F(Scarcity, OfMemoryIsSaid) {
  if (run("ulimit -v 4000000; perfhost version").status != 0)
    GTEST_SKIP() << "a sanitizer needs more address space";
  expect_all_or_a_complaint("-v", 16'000, 4'000);
}

}  // namespace
}  // namespace perfhost::test
