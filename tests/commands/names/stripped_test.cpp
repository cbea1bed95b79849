// What can still be told of a program that has lost its symbols, or its section headers too.
#include "sampled_file.hpp"

namespace perfhost::test {
namespace {

using ::testing::Each;

constexpr auto two_loops = R"(
volatile long sink;
__attribute__((noinline)) void first(long n) { while (n--) sink += n; }
__attribute__((noinline)) void second(long n) { while (n--) sink *= n; }
int main(int count, char** words) { first(count); second(count); return 0; }
)";

class Stripped : public SampledFile {
 protected:
  // Samples each byte of both functions.
  void build(const std::string& flags) {
    write("app.c", two_loops);
    output_of("cc -O1 app.c -o whole " + flags + " && strip whole -o app");
    const auto functions = functions_of("whole");
    first = functions.at("first");
    second = functions.at("second");
    auto places = all_over(first);
    for (const auto& place : all_over(second)) places.push_back(place);
    sample("app", places);
  }

  static std::string row_of(Extent function) {
    return fmt::format("[.] {:#018x}", function.offset);
  }
  static std::string box_of(Extent function) { return fmt::format("[app+{:#x}]", function.offset); }
  Counts nameless_rows() const {
    return {{row_of(first), first.size}, {row_of(second), second.size}};
  }
  Counts named_rows() const { return {{"[.] first", first.size}, {"[.] second", second.size}}; }

  Extent first, second;
};

TEST_F(Stripped, HasARowForEachFunction) {
  for (const char* flags : {"", "-no-pie", "-static", "-fuse-ld=lld", "-Wl,--no-eh-frame-hdr",
                            "-fexceptions -ffunction-sections -Wl,--gc-sections -fuse-ld=mold"}) {
    SCOPED_TRACE(flags);
    build(flags);
    EXPECT_EQ(samples_by("sym"), nameless_rows());
  }
}

TEST_F(Stripped, KeepsItsFunctionsWhenArchived) {
  build("");
  output_of("perfhost archive perf.data && rm app");
  EXPECT_EQ(samples_by("sym"), nameless_rows());
  output_of("cp whole app && touch perf.data");
  EXPECT_EQ(samples_by("sym"), named_rows());
}

TEST_F(Stripped, HasARowForEachAddressWithoutRules) {
  build("-fno-asynchronous-unwind-tables -fno-unwind-tables");
  EXPECT_EQ(samples_by("sym").size(), first.size + second.size);
  EXPECT_THAT(lines_of("perfhost export --format folded -o -"),
              ElementsAre(fmt::format("app;[app] {}", first.size + second.size)));
}

TEST_F(Stripped, ShowsWhereFunctionsStartInExportsAndDiff) {
  build("");
  EXPECT_THAT(
      lines_of("perfhost export --format folded -o -"),
      ::testing::UnorderedElementsAre(fmt::format("app;{} {}", box_of(first), first.size),
                                      fmt::format("app;{} {}", box_of(second), second.size)));
  for (const std::string format : {"jsonl", "speedscope", "callgrind", "svg"}) {
    EXPECT_THAT(output_of("perfhost export -o - --format " + format), HasSubstr(box_of(second)));
  }
  EXPECT_THAT(lines_of("perfhost diff perf.data perf.data | grep -o '\\[.\\] .*'"),
              ::testing::UnorderedElementsAre(row_of(first), row_of(second)));
}

TEST_F(Stripped, IsStillUnknownToScriptAndDoctor) {
  build("");
  EXPECT_THAT(stacks("sym,symoff"), Each("[unknown];"));
  EXPECT_THAT(run("perfhost doctor perf.data").out,
              HasSubstr("no names for 100.0% of the samples"));
}

TEST_F(Stripped, IsChosenAndAnnotatedAsReportShowsIt) {
  build("-no-pie");
  for (const auto& name : {row_of(second).substr(4), fmt::format("{:#x}", second.offset)}) {
    EXPECT_EQ(samples_by("dso", "--symbols " + name), (Counts{{"app", second.size}}));
    EXPECT_EQ(
        lines_of("perfhost annotate --stdio " + name + " | grep -oE ' [0-9a-f]+: '"),
        lines_of(
            "objdump -d --no-show-raw-insn --disassemble=second whole | grep -oE ' [0-9a-f]+:'"));
  }
}

TEST_F(Stripped, GivesASymbolWithoutASizeNoOtherFunction) {
  write("app.s", R"(.globl exported
exported: .cfi_startproc
          .fill 8
          .cfi_endproc
          .type hidden, %function
hidden:   .cfi_startproc
          .fill 16
          .cfi_endproc
          .size hidden, 16
)");
  output_of("cc -shared -nostdlib app.s -o whole && strip whole -o app");
  const auto hidden = functions_of("whole").at("hidden");
  sample("app", all_over({hidden.offset - 8, 24}));
  const Counts expected{{"[.] exported", 8}, {row_of(hidden), 16}};
  EXPECT_EQ(samples_by("sym"), expected);
  remove_section_headers("app");
  EXPECT_EQ(samples_by("sym"), expected);
}

TEST_F(Stripped, WithoutSectionHeadersHasItsDynamicSymbols) {
  for (const char* flags : {"-Wl,--hash-style=gnu", "-Wl,--hash-style=sysv -no-pie",
                            "-fuse-ld=lld -shared -fPIC", "-fuse-ld=mold"}) {
    SCOPED_TRACE(flags);
    build(std::string("-rdynamic ") + flags);
    const auto instructions = "perfhost annotate --stdio second | grep -E ' [0-9a-f]+: '";
    const auto with_sections = lines_of(instructions);
    remove_section_headers("app");
    EXPECT_EQ(samples_by("sym"), named_rows());
    EXPECT_EQ(lines_of(instructions), with_sections);
  }
}

TEST_F(Stripped, WithoutSectionHeadersIsGroupedByFunction) {
  build("");
  remove_section_headers("app");
  EXPECT_EQ(samples_by("sym"), nameless_rows());
}

}  // namespace
}  // namespace perfhost::test
