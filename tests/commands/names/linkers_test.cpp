// What linkers and assemblers leave behind must not name other code.
#include <fmt/format.h>

#include <regex>
#include <set>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::AnyOf;
using ::testing::IsSupersetOf;

class Linked : public Sandbox {
 protected:
  // Takes a sample at every few bytes of the program's file.
  void sample_all_over() const {
    SyntheticRecording recording;
    recording.with_stacks = true;
    recording.map(1, 1, 1 << 24, 1 << 24, folder / "app");
    const auto size = std::filesystem::file_size(folder / "app");
    for (std::uint64_t offset = 0; offset < size; offset += 3) {
      recording.sample({.time = 2 + offset, .ip = (1 << 24) + offset});
    }
    write("perf.data", recording.file());
  }
};

// Function N is on line 2N, and calls the inlined one on the line above.
std::string function_source(int number, const std::string& kind, const std::string& body) {
  return fmt::format(
      "#line {1}\n"
      "static inline __attribute__((always_inline)) void inner{0}(int n) {{ {3} }}\n"
      "{2} __attribute__((noinline)) void outer{0}(int n) {{ sink = 1; inner{0}(n); sink = 2; }}\n",
      number, 2 * number - 1, kind, body);
}

struct Toolchain {
  std::string compiler;
  std::string linker;
};

class Linkers : public Linked, public ::testing::WithParamInterface<Toolchain> {
 protected:
  void SetUp() override {
    if (run(GetParam().compiler + " --version && ld." + GetParam().linker + " --version").status)
      GTEST_SKIP() << "the compiler or the linker is not installed";
    const std::string loop = "while (n--) sink = sink + n;";
    const std::string bulk = R"(asm(".fill 0x1100, 1, 0");)";
    // 1 to 4 have the same code, 5 is in both units, and nothing calls 6 to 9.
    const auto start = "extern volatile int sink;\n" +
                       function_source(5, "inline", "while (n--) sink = sink * n;");
    write("a.cpp", start + function_source(6, "", bulk) + function_source(1, "", loop) +
                       function_source(2, "", loop) + function_source(7, "", bulk + bulk) +
                       "void use_b(int); volatile int sink;\n#line 100\n"
                       "int main(int n, char**) { outer2(n); outer1(n); outer5(n); use_b(n); }");
    write("b.cpp", start + function_source(8, "", bulk) + function_source(3, "", loop) +
                       function_source(4, "static", loop) + function_source(9, "", bulk + bulk) +
                       "#line 100\nvoid use_b(int n) { outer4(n); outer3(n); outer5(n); }");
  }

  void build(const std::string& flags) const {
    const auto& [compiler, linker] = GetParam();
    output_of(
        fmt::format("{} -O1 -ffunction-sections -fuse-ld={} -Wl,--gc-sections{} {} a.cpp "
                    "b.cpp -o app",
                    compiler, linker, linker == "bfd" ? "" : ",--icf=all", flags));
    sample_all_over();
  }

  // Each distinct stack, as "NAME:LINE" for each frame, innermost first.
  Lines stacks() const {
    return lines_of(
        "perfhost script -F ip,sym,srcline | awk -v RS= -F'\\n' '{ s = \"\"; "
        "for (i = 1; i < NF; i += 2) { split($i, name, \" \"); "
        "line = match($(i + 1), /cpp:[0-9]+/) ? substr($(i + 1), RSTART + 4, RLENGTH - 4) : 0; "
        "s = s name[2] \":\" line \" \" } print s }' | sort -u");
  }

  static std::set<int> expect_each_to_belong_together(const Lines& stacks) {
    std::set<int> with_inlined;
    for (const auto& stack : stacks) {
      std::smatch found;
      if (!std::regex_search(stack, found, std::regex("outer([1-5])"))) {
        EXPECT_THAT(stack, ::testing::MatchesRegex("(main|use_b):100|[^ ]*:0"));
        continue;
      }
      const int number = std::stoi(found[1]);
      const auto outer = fmt::format("outer{}:{}", number, 2 * number);
      const auto inner = fmt::format("inner{}:{} ", number, 2 * number - 1);
      // Clang gives some instructions no line.
      EXPECT_THAT(stack, AnyOf(outer, inner + outer, fmt::format("outer{}:0", number),
                               fmt::format("inner{}:0 {}", number, outer)));
      if (stack == inner + outer) with_inlined.insert(number);
    }
    return with_inlined;
  }
};

TEST_P(Linkers, LeaveEachAddressToOneFunction) {
  for (const std::string flags :
       {"-gdwarf-5 -fPIE -pie", "-gdwarf-4 -fPIE -pie", "-gdwarf-5 -fno-pie -no-pie"}) {
    SCOPED_TRACE(flags);
    build(flags);
    const auto seen = stacks();
    const auto whole = expect_each_to_belong_together(seen);
    EXPECT_THAT(whole, ::testing::Contains(5));
    EXPECT_GE(whole.size(), GetParam().linker == "bfd" ? 5 : 2);
    EXPECT_THAT(seen, IsSupersetOf({"main:100", "use_b:100"}));
    output_of("perfhost archive perf.data && mv app gone");
    EXPECT_EQ(stacks(), seen);
  }
}

TEST_P(Linkers, LeaveNoPlaceToProbeInRemovedCode) {
  build("-g");
  for (const std::string place : {"inner6", "inner7", "outer9", "a.cpp:13", "b.cpp:17"}) {
    EXPECT_NE(run("perfhost probe -x app -D " + place).status, 0) << place;
  }
  EXPECT_EQ(lines_of("perfhost probe -x app -D inner5").size(), 1);
  EXPECT_THAT(output_of("perfhost annotate outer1"), HasSubstr("inner"));
  const auto outcome = run("perfhost probe -x app -D outer2");
  if (GetParam().linker == "mold") {
    // It keeps neither the symbol nor the address of a function that it folds away.
    EXPECT_THAT(outcome.err, HasSubstr("unknown function 'outer2'"));
  } else {
    EXPECT_EQ(content_lines(outcome.out).size(), 1);
    EXPECT_EQ(outcome.err.find("share their code") != std::string::npos,
              GetParam().linker != "bfd");
    EXPECT_THAT(output_of("perfhost annotate outer2"), HasSubstr("inner"));
  }
}

std::vector<Toolchain> toolchains() {
  std::vector<Toolchain> all;
  for (const char* linker : {"bfd", "gold", "lld", "mold"}) {
    all.insert(all.end(), {{"g++", linker}, {"clang++", linker}});
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(All, Linkers, ::testing::ValuesIn(toolchains()), [](const auto& each) {
  return (each.param.compiler == "g++" ? "gcc_" : "clang_") + each.param.linker;
});

TEST_F(Linked, LabelsInsideAFunctionDoNotTakeItsSamples) {
  write("app.s", R"(.type sized, %function
sized: .fill 30
again: .fill 30
.Ltemporary: .fill 30
       .size sized, . - sized
alone: .fill 30
.Lmore: .fill 30
)");
  output_of("cc -shared -nostdlib -Wa,--keep-locals -Wl,--discard-none app.s -o app");
  sample_all_over();
  auto counts = samples_by("sym", "--no-children");
  EXPECT_EQ(counts["[.] sized"], 30);
  EXPECT_EQ(counts["[.] alone"], 20);
}

}  // namespace
}  // namespace perfhost::test
