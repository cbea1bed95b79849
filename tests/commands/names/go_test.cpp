// A stripped Go program is named as the same program is with its symbols and DWARF.
#include <regex>

#include "sampled_file.hpp"

namespace perfhost::test {
namespace {

constexpr auto go_source = R"(package main

var sink int

func leaf(i int) int { return i ^ sink }
func inner(i int)    { sink += leaf(i) * leaf(i+sink) }

//go:noinline
func hot(n int) {
	for i := 0; i < n; i++ {
		inner(i)
	}
}

func main() { hot(1000) }
)";

constexpr auto cgo_source = R"(package main

// volatile long total;
// static __attribute__((noipa)) void hidden(long n) { total += n; }
// void spin(long n) { while (n--) hidden(n); }
import "C"

func init() { C.spin(1000) }
)";

struct GoBuild {
  std::string name;
  std::string environment;
  std::string flags;
  std::string linker_flags;

  bool has_c() const { return environment == "CGO_ENABLED=1"; }
};

class StrippedGo : public SampledFile {
 protected:
  void SetUp() override {
    if (run("go version").status != 0) GTEST_SKIP() << "go is not installed";
  }

  void build_both(const GoBuild& build) const {
    write("m.go", go_source);
    write("c.go", cgo_source);
    for (const auto& [file, strip] : {std::pair("whole", ""), std::pair("app", "-s -w")}) {
      output_of(
          fmt::format("GOFLAGS= GOCACHE=$PWD/cache {} go build {} -ldflags='{} {}' -o {} m.go {}",
                      build.environment, build.flags, strip, build.linker_flags, file,
                      build.has_c() ? "c.go" : ""));
    }
  }

  // The symbol table and DWARF mark assembly, and spell out what the runtime's table may abridge.
  Lines comparable_stacks() const {
    auto all = stacks("sym,srcline");
    const std::regex spelling(R"(\.abi0|\[[^;]*\])");
    for (auto& stack : all) stack = std::regex_replace(stack, spelling, "");
    return all;
  }
};

class StrippedGoBuilds : public StrippedGo, public ::testing::WithParamInterface<GoBuild> {};

TEST_P(StrippedGoBuilds, HaveTheNamesLinesAndInlinedCallsOfTheWholeProgram) {
  build_both(GetParam());
  const auto functions = functions_of("whole");
  auto places = all_over(functions.at("main.hot"));
  for (const auto& [name, extent] : functions) {
    if (name.starts_with("runtime.gc") || name.starts_with("runtime.mem"))
      places.push_back({extent.offset + extent.size / 2});
  }
  sample("whole", places);
  const auto truth = comparable_stacks();
  ASSERT_GT(truth.size(), 80);
  ASSERT_THAT(truth, ::testing::Contains("main.leaf;m.go:5 (inlined);main.inner;m.go:6 (inlined);"
                                         "main.hot;m.go:11;"));
  ASSERT_EQ(bias_of("whole"), bias_of("app"));
  sample("app", places);
  EXPECT_EQ(comparable_stacks(), truth);
  remove_section_headers("app");
  EXPECT_EQ(comparable_stacks(), truth);
  output_of("perfhost archive perf.data && rm app");
  EXPECT_EQ(comparable_stacks(), truth);
}

INSTANTIATE_TEST_SUITE_P(All, StrippedGoBuilds,
                         ::testing::Values(GoBuild{"x86_64", "GOARCH=amd64"},
                                           GoBuild{"x86", "GOARCH=386"},
                                           GoBuild{"arm64", "GOARCH=arm64"},
                                           GoBuild{"pie", "", "-buildmode=pie"},
                                           GoBuild{"cgo", "CGO_ENABLED=1"},
                                           GoBuild{"cgo_pie_lld", "CGO_ENABLED=1", "-buildmode=pie",
                                                   "-extldflags=-fuse-ld=lld"}),
                         [](const auto& each) { return each.param.name; });

TEST_F(StrippedGo, GivesNoNameOfGoToItsC) {
  build_both({.environment = "CGO_ENABLED=1", .linker_flags = "-extldflags=-rdynamic"});
  const auto functions = functions_of("whole");
  sample("app", {{functions.at("spin").offset}, {functions.at("hidden").offset}});
  EXPECT_THAT(stacks(), ElementsAre("spin;", "[unknown];"));
}

TEST_F(StrippedGo, IsAnnotatedWithItsSource) {
  build_both({});
  sample("app", all_over(functions_of("whole").at("main.hot")));
  const auto listing = output_of("perfhost annotate --stdio hot");
  EXPECT_THAT(listing, HasSubstr("<main.hot>:"));
  EXPECT_THAT(listing, HasSubstr("for i := 0; i < n; i++ {"));
}

}  // namespace
}  // namespace perfhost::test
