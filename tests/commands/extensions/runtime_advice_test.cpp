// What to do about a runtime whose program has no names.
#include "scripted_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::StartsWith;

class RuntimeAdvice : public Sandbox {
 protected:
  static constexpr std::uint64_t in_file = 0x30010;
  static constexpr std::uint64_t in_jit = 0x40010;
  static constexpr auto by_unwinding = "use `perfhost profile`, or record with --call-graph auto";

  static ScriptedRecording with(const std::string& file, std::uint64_t address) {
    ScriptedRecording recording;
    recording.map(0, 1, 0x30000, 0x1000, "/opt/" + file);
    recording.map(0, 1, 0x40000, 0x1000, "//anon");
    recording.samples(1, {ScriptedRecording::user, address});
    return recording;
  }

  std::string verdict_on(const ScriptedRecording& recording) const {
    write("perf.data", recording.file());
    return output_of("perfhost doctor perf.data | grep '^ *unnamed' || true");
  }
};

TEST_F(RuntimeAdvice, NamesTheFlagOfTheJitsOwnRuntime) {
  for (const auto& [file, flag] : {std::pair("libcoreclr.so", "DOTNET_PerfMapEnabled=1"),
                                   {"libruby-3.1.so.3.1.2", "--yjit-perf"},
                                   {"php-fpm8.2", "opcache.jit_debug=16"},
                                   {"beam.smp", "+JPperf true"},
                                   {"libjulia.so.1.10", "ENABLE_JITPROFILING=1"},
                                   {"libluajit-5.1.so.2", "LUAJIT_USE_PERFTOOLS"},
                                   {"mono-sgen", "--jitmap"},
                                   {"deno", "--v8-flags"},
                                   {"wasmtime", "--profile=perfmap"},
                                   {"libj9jit29.so", "-Xjit:perfTool"},
                                   {"node-exporter", "have the program write a perf map"}}) {
    EXPECT_THAT(verdict_on(with(file, in_jit)), AllOf(HasSubstr(flag), Not(HasSubstr("auto"))));
  }
}

TEST_F(RuntimeAdvice, OnABareInterpreterIsToUnwindItIfThatWasNotTried) {
  auto python = with("python3.12", in_file);
  EXPECT_THAT(
      verdict_on(python),
      HasSubstr("100.0% of the samples are in the interpreter, and name no Python function: " +
                std::string(by_unwinding) + "; or else run python with -X perf"));
  python.made_up("[cut: no unwinding rules]");
  EXPECT_THAT(verdict_on(python), HasSubstr("name no Python function: run python with -X perf"));
  python.run(1, {python.frame("serve", "service.py", 1)});
  EXPECT_THAT(verdict_on(python), Not(HasSubstr("interpreter")));

  EXPECT_THAT(verdict_on(with("ruby", in_file)), HasSubstr("no Ruby function: run ruby with"));
  EXPECT_THAT(verdict_on(with("python-config", in_file)), Not(HasSubstr("interpreter")));
}

TEST_F(RuntimeAdvice, FromDoctorIsOnUnwindersAndOnWhatIsInstalled) {
  const auto rows = lines_of(
      "mkdir bin; ln -s /bin/true bin/php; tool=$(command -v perfhost); PATH=bin $tool doctor");
  EXPECT_THAT(rows, Contains(StartsWith("Python functions yes")));
  EXPECT_THAT(rows, Contains(AllOf(StartsWith("PHP functions no"), HasSubstr("jit_debug=16"))));
  EXPECT_THAT(rows, Not(Contains(StartsWith("Ruby"))));
}

TEST_F(RuntimeAdvice, FromDoctorIsOnARunningProcess) {
  EXPECT_THAT(output_of("cp /bin/sh ruby3.3; ./ruby3.3 -c 'perfhost doctor -p $$; true'"),
              HasSubstr("run ruby with --yjit-perf"));
  EXPECT_THAT(output_of("perfhost doctor -p $$; true"), HasSubstr("no runtime"));
  expect_failure("perfhost doctor -p 4200000", "there is no process 4200000");
}

}  // namespace
}  // namespace perfhost::test
