#include "support/sanitizers.hpp"

#include <gtest/gtest.h>

#include <map>

namespace perfhost::test {

void skip_if_sanitizers_interfere() {
  constexpr auto descriptors = "a sanitizer needs descriptors of its own";
  constexpr auto counts = "it would count the sanitizer's calls and faults";
  constexpr auto compiler = "it knows GCC's code for its program, and clang built this one";
  static const std::map<std::string, const char*> reasons = {
      {"Bench.AFailureEndsEveryTask", descriptors},
      {"DebugFiles.MayShareTheirTextThroughDwz", compiler},
      {"LiveTrace.KeepsTheCommonestPathsWhenFilesRunShort", descriptors},
      {"Probe.ListsFunctionsMarkersLinesAndVariables", compiler},
      {"SelfChecks.PassAndLeaveNothingBehind", counts},
      {"Stat.NamesTheCauseOfAFailure", descriptors},
      {"TraceErrors.ADamagedPacketCostsTheRestOfItsSegment", compiler},
      {"TracedBench.ClearsWithoutReading", counts},
      {"TracedBench.MakesTheCallsThatItReports", counts},
      {"WholeStacks.SayWhichLimitCutThem", compiler},
      {"WholeStacks.WithAndWithoutFramePointers", compiler}};
  if (std::string_view(SANITIZER_RUNTIME).empty()) return;
  const auto* test = ::testing::UnitTest::GetInstance()->current_test_info();
  const auto found = reasons.find(std::string(test->test_suite_name()) + "." + test->name());
  if (found != reasons.end()) GTEST_SKIP() << found->second;
}

std::string sanitizer_environment() {
  if (std::string_view(SANITIZER_RUNTIME).empty()) return "PRELOAD=\n";
  // Python must have the runtime before it loads our module, and frees little at its exit.
  return "PRELOAD='env ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=" SANITIZER_RUNTIME
         ":libstdc++.so.6'\n"
         "export LSAN_OPTIONS=print_suppressions=0:suppressions=$SOURCE/tests/support/leaks.supp\n";
}

}  // namespace perfhost::test
