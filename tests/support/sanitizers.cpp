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
  static const std::map<std::string, const char*> reasons_with_threads = {
      {"Demanglers.AbridgeNamesThatWouldNeverEnd", "TSan holds back the signal that ends them"},
      {"MeasuringCommands.CountersCountEveryFault", counts},
      {"ProgramSymbols.EachBuildAtOnePathKeepsItsOwn",
       "with TSan, the program may be overwritten before the recorder has copied it"},
      {"Scale.AnIdleRecorderSeldomWakes", "TSan's own thread wakes ten times a second"}};
  if (std::string_view(SANITIZER_RUNTIME).empty()) return;
  const auto* test = ::testing::UnitTest::GetInstance()->current_test_info();
  const auto name = std::string(test->test_suite_name()) + "." + test->name();
  if (reasons.contains(name)) GTEST_SKIP() << reasons.at(name);
  const bool has_tsan = std::string_view(SANITIZER_RUNTIME).find("tsan") != std::string_view::npos;
  if (has_tsan && reasons_with_threads.contains(name))
    GTEST_SKIP() << reasons_with_threads.at(name);
}

std::string sanitizer_environment() {
  if (std::string_view(SANITIZER_RUNTIME).empty()) return "PRELOAD=\n";
  // Python must have the runtime before it loads our module, and frees little at its exit.
  return "PRELOAD='env ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=" SANITIZER_RUNTIME
         ":libstdc++.so.6'\n"
         "export LSAN_OPTIONS=print_suppressions=0:suppressions=$SOURCE/tests/support/leaks.supp\n";
}

}  // namespace perfhost::test
