// What differs between releases of CPython.
#include "python.hpp"

namespace perfhost::test {
namespace {

class EachPython : public PythonWithBpf {};
class EachPausedPython : public PythonWithoutBpf {};

TEST_P(EachPython, HasEveryKindOfFunctionInOrderWithC) {
  record_shapes(python());
  expect_every_shape(50);
  EXPECT_THAT(read("err"), Not(HasSubstr("warning")));
  EXPECT_LE(stacks().with("\\[cut|unknown Python").samples(), stacks().samples() / 100);

  const auto line = lines_of("grep -n 'The line of add_up' shapes.py | cut -d: -f1").at(0);
  EXPECT_THAT(lines_of("perfhost script -F ip,sym,srcline | grep -A3 ' spin$' | "
                       "grep -A1 add_up | grep shapes.py | sort -u"),
              ElementsAre("shapes.py:" + line));
}

TEST_P(EachPausedPython, HasEveryKindOfFunctionInOrderWithC) {
  record_shapes(python(), user);
  expect_every_shape(3);
  EXPECT_THAT(read("err"), HasSubstr("each busy thread of python is paused"));
}

TEST_P(EachPython, NamesCodeThatIsGoneBeforeItsSampleIsRead) {
  record(python() + " fleeting.py");
  const auto found = own_stacks();
  expect_stacks(found, "inner_", "^<module>;<module>;outer_([0-9]+);inner_\\1;$", 0, 500);
  EXPECT_GT(
      std::stol(output_of("perfhost script -F ip,sym | grep -o 'inner_.*' | sort -u | wc -l")),
      200);
}

class SharedPython : public PythonWithBpf {};

TEST_P(SharedPython, IsFoundInAProgramThatEmbedsItStripped) {
  write("embed.c",
        "int Py_BytesMain(int, char**);\n"
        "int main(int count, char** words) { return Py_BytesMain(count, words); }");
  output_of("for each in " + prefix() +
            "/lib/libpython3.*.so.1.0; do strip $each -o ${each##*/}; done; "
            "gcc embed.c libpython* -Wl,-rpath,$PWD -o service");
  record_shapes("env PYTHONHOME=" + prefix() + " ./service");
  expect_every_shape(50);
}

INSTANTIATE_TEST_SUITE_P(Releases, SharedPython, ::testing::Values("python-3.8", "python-3.14"),
                         RuntimeTest::name_of);

class PythonWithTrampolines : public PythonWithBpf {};

TEST_P(PythonWithTrampolines, ShowsNoFunctionTwice) {
  for (const std::string flag : {"perf", "perf_jit"}) {
    if (flag == "perf_jit" && GetParam() == "python-3.12") continue;
    record_shapes(python() + " -X " + flag);
    expect_every_shape(50);
    EXPECT_THAT(output_of("perfhost script --show-mmap-events -F pid"), HasSubstr("//anon"));
    EXPECT_LE(stacks().with(";spin;").with("py::|\\[cut").samples(), stacks().samples() / 100)
        << flag;
    output_of(
        "for pid in $(perfhost script -G -F pid | sort -u); do "
        "rm -f /tmp/perf-$pid.map /tmp/jit-$pid.dump; done");
  }
}

INSTANTIATE_TEST_SUITE_P(Releases, PythonWithTrampolines,
                         ::testing::Values("python-3.12", "python-3.13", "python-3.14"),
                         RuntimeTest::name_of);

const auto each_release =
    ::testing::Values("system", "python-3.8", "python-3.9", "python-3.10", "python-3.11",
                      "python-3.12", "python-3.13", "python-3.14");
INSTANTIATE_TEST_SUITE_P(Releases, EachPython, each_release, RuntimeTest::name_of);
INSTANTIATE_TEST_SUITE_P(Releases, EachPausedPython, each_release, RuntimeTest::name_of);

}  // namespace
}  // namespace perfhost::test
