// The code that linkers and the C library put between a caller and a function.

#include "sampled_file.hpp"

namespace perfhost::test {
namespace {

// These need no C library, so one compiler makes them for any machine.
constexpr auto indirect_functions = R"(
static int plain(void) { return 1; }
#define INDIRECT(name)                                                 \
  static void* choose_##name(void) { return __LINE__ + (char*)plain; } \
  int name(void) __attribute__((ifunc("choose_" #name)))
INDIRECT(exported);
INDIRECT(hidden) __attribute__((visibility("hidden")));
INDIRECT(pointed_to);
)";

constexpr auto callers = R"(
#define CALL(name) int name(void); int via_##name(void) { return name() + 1; }
CALL(exported) CALL(hidden) CALL(pointed_to)
#ifdef DYNAMIC
CALL(imported) CALL(also_imported)
#endif
int (*volatile pointer)(void);
void _start(void) { pointer = pointed_to; }
)";

using Linking = std::tuple<std::string, std::string>;  // A machine and a linker.

class Stubs : public SampledFile, public ::testing::WithParamInterface<Linking> {
 protected:
  std::string machine() const { return std::get<0>(GetParam()); }

  // GNU's linkers are built for one family of machines each.
  std::string linker() const {
    const auto& name = std::get<1>(GetParam());
    const std::string family = machine() == "aarch64" ? "aarch64" : "x86_64";
    const std::string emulation = machine() == "aarch64" ? "aarch64linux" : "elf_" + machine();
    const auto cross = family + "-linux-gnu-ld." + name;
    return (run("which " + cross).status == 0 ? cross : "ld." + name) + " -m " + emulation;
  }

  void SetUp() override {
    write("app.c", callers);
    write("indirect.c", indirect_functions);
    write("library.c", "int imported(void) { return 1; } int also_imported(void) { return 2; }");
    if (run(compile("library.c", "-fPIC") + " && " + linker() + " -shared library.o -o library.so")
            .status != 0) {
      GTEST_SKIP() << "this linker is not installed for " << machine();
    }
  }

  std::string compile(const std::string& file, const std::string& flags) const {
    return fmt::format("clang --target={}-linux-gnu -O1 -c {} {}", machine(), flags, file);
  }

  void build(const std::string& compiling, const std::string& linking) const {
    output_of(fmt::format("{} && {} app.o indirect.o -o app {}",
                          compile("app.c indirect.c", compiling), linker(), linking));
  }

  // Samples where each `via_NAME` calls, and returns what those should be called.
  Lines sample_stubs() const {
    std::vector<Stack> places;
    Lines names;
    const std::uint64_t bias = bias_of("app");
    for (const auto& line :
         lines_of(R"($(compgen -c llvm-objdump | head -1) -d --no-show-raw-insn app | awk ')"
                  R"(/>:$/ { name = $2 } name ~ /^<via_/ && $2 ~ /^(call.?|bl)$/ && $4 !~ /^<via_/)"
                  R"( { print $3, substr(name, 6, length(name) - 7) }')")) {
      const std::uint64_t stub = std::stoull(line, nullptr, 16) - bias;
      places.insert(places.end(), {{stub}, {stub + 4}});
      names.insert(names.end(), 2, line.substr(line.find(' ') + 1) + "@plt;");
    }
    sample("app", places);
    return names;
  }
};

TEST_P(Stubs, AreNamedForTheirFunctions) {
  const std::string guarded =
      machine() == "aarch64" ? "-mbranch-protection=standard" : "-fcf-protection=full";
  const std::vector<std::pair<std::string, std::string>> builds = {
      {"-fno-pic", "-static"},
      {"-fno-pic " + guarded, "-static"},
      {"-fno-pic -DDYNAMIC", "library.so"},
      {"-fPIE -DDYNAMIC", "-pie library.so"},
      {"-fPIC -DDYNAMIC", "-shared library.so"},
      {"-fPIC -DDYNAMIC " + guarded, "-shared -z now library.so"}};
  for (const auto& [compiling, linking] : builds) {
    SCOPED_TRACE(fmt::format("{} {}", compiling, linking));
    build(compiling, linking);
    const auto names = sample_stubs();
    EXPECT_EQ(names.size(), linking == "-static" ? 6 : 10);
    EXPECT_EQ(stacks(), names);
  }
}

TEST_P(Stubs, AreNamedOrLeftUnknownWithoutSectionHeaders) {
  build("-fPIC -DDYNAMIC", "-shared library.so");
  const auto names = sample_stubs();
  remove_section_headers("app");
  const auto found = stacks();
  ASSERT_EQ(found.size(), names.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    EXPECT_THAT(found[index],
                ::testing::AnyOf(names[index], "[unknown];", ::testing::StartsWith("*ABS*")));
  }
  // Nothing but a section tells where mold has ebx point.
  if (GetParam() != Linking("i386", "mold")) {
    EXPECT_THAT(found, ::testing::Contains("imported@plt;"));
  }
}

INSTANTIATE_TEST_SUITE_P(All, Stubs,
                         ::testing::Combine(::testing::Values("x86_64", "i386", "aarch64"),
                                            ::testing::Values("bfd", "gold", "lld", "mold")),
                         [](const auto& each) {
                           return std::get<0>(each.param) + "_" + std::get<1>(each.param);
                         });

class Trampolines : public SampledFile, public ::testing::WithParamInterface<Linking> {};

TEST_P(Trampolines, AreNamedFromTheirFirstByte) {
  const auto& [machine, code] = GetParam();
  write("app.s", fmt::format(R"(.type before, %function
before: .fill 16
        .size before, 16
        .type back, %function
back:   {}
        .size back, . - back
)",
                             code));
  output_of("clang --target=" + machine + "-linux-gnu -c app.s && ld.lld -shared app.o -o app");
  const auto back = functions_of("app").at("back").offset;
  sample("app", {{back - 8, back}, {back}});
  EXPECT_THAT(stacks("sym,symoff"), ElementsAre("before+0x8;back+0x0;", "back+0x0;"));
  output_of("ld.lld -shared -s app.o -o app && touch perf.data");
  EXPECT_THAT(stacks(), ElementsAre("[unknown];__restore_rt;", "__restore_rt;"));
}

INSTANTIATE_TEST_SUITE_P(All, Trampolines,
                         ::testing::Values(Linking("x86_64", "mov $15, %rax; syscall"),
                                           Linking("i386", "mov $173, %eax; int $0x80"),
                                           Linking("aarch64", "mov x8, #139; svc #0")),
                         [](const auto& each) { return std::get<0>(each.param); });

using Signals = LiveSandbox;

TEST_F(Signals, HaveTheirTrampolineInEveryKindOfStack) {
  write("app.c", R"(#include <signal.h>
static volatile char pages[50 << 16];
static void touch(int page) { pages[page << 16] = 1; }
static void handler(int number) { for (int page = 0; page < 50; ++page) touch(page); }
int main(void) { signal(SIGUSR1, handler); return raise(SIGUSR1); }
)");
  for (const std::string linking : {"", "-static"}) {
    output_of("cc -O0 -fno-omit-frame-pointer app.c -o app " + linking);
    for (const std::string mode : {"fp", "dwarf", "auto"}) {
      SCOPED_TRACE(fmt::format("{} {}", linking, mode));
      output_of("perfhost record -e page-faults:u -c 1 --call-graph " + mode + " ./app");
      EXPECT_THAT(lines_of("perfhost script -F ip,sym | grep -A1 ' handler$' | "
                           "awk 'NF == 2 && $2 != \"handler\" { print $2 }' | sort -u"),
                  ElementsAre(::testing::AnyOf("__restore_rt", "__kernel_rt_sigreturn")));
    }
  }
}

}  // namespace
}  // namespace perfhost::test
