// Never a wrong caller. In these programs a function's name tells its callers.
#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "support/sandbox.hpp"
#include "support/true_stacks.hpp"

namespace perfhost::test {
namespace {

struct Tally {
  long samples = 0;
  long own = 0;
  long cut = 0;
  long wrong = 0;
  std::string examples;
};

class KnownStacks : public LiveSandbox {
 protected:
  static constexpr auto source = " $SOURCE/tests/support/programs/known_stacks";

  // The program runs stripped, so that only its names come from the symbols.
  void record_and_tally(const std::string& build) {
    output_of(
        "objcopy --only-keep-debug program program.debug && strip program && "
        "objcopy --add-gnu-debuglink=program.debug program && "
        "perfhost record -q -e cpu-clock:u -c 50000 --call-graph auto ./program");
    const auto stacks = lines_of(R"(perfhost script --no-inline -F ip,sym |
        awk -v RS= -F'\n' '{ s = ""; for (i = 1; i <= NF; i++) { split($i, words, " "); s = s " " words[2] } print s }' | sort | uniq -c)");
    for (const auto& line : stacks) add(line, build);
  }

  void add(const std::string& line, const std::string& build) {
    std::istringstream words(line);
    long count = 0;
    words >> count;
    Lines frames;
    for (std::string name; words >> name;) frames.push_back(name.substr(0, name.find('.')));
    const bool is_cut = !frames.empty() && frames.back().starts_with("[cut");
    if (is_cut) frames.pop_back();
    const bool is_true = is_true_stack(frames, is_cut);
    tally.samples += count;
    tally.own += std::ranges::any_of(frames, is_own) ? count : 0;
    tally.cut += is_cut ? count : 0;
    tally.wrong += is_true ? 0 : count;
    if (is_cut || !is_true) tally.examples += build + ": " += line + "\n";
  }

  void expect_true_and_whole() const {
    EXPECT_GT(tally.samples, 200);
    EXPECT_GT(tally.own, tally.samples * 95 / 100);
    EXPECT_LE(tally.wrong, tally.samples / 2000) << tally.examples;
    EXPECT_LE(tally.cut, tally.samples / 200) << tally.examples;
  }

  Tally tally;
};

struct Build {
  std::string name;
  std::string compiler;
  Lines links;
};

void PrintTo(const Build& build, std::ostream* out) { *out << build.name; }

std::vector<Build> builds() {
  const std::string no_tables = " -fno-asynchronous-unwind-tables -fno-unwind-tables";
  const Lines linkers = {"-fuse-ld=bfd", "-fuse-ld=gold", "-fuse-ld=lld", "-fuse-ld=mold"};
  std::vector<Build> all;
  for (const std::string compiler : {"gcc", "clang"}) {
    const auto omitting = compiler + " -O2 -fomit-frame-pointer";
    const auto keeping = compiler + " -O2 -fno-omit-frame-pointer";
    all.insert(all.end(),
               {{compiler + "_tables", omitting, linkers},
                {compiler + "_tables_and_pointers", keeping, linkers},
                {compiler + "_pointers", keeping + no_tables, linkers},
                {compiler + "_neither", omitting + no_tables, linkers},
                {compiler + "_small_static", compiler + " -Os -fno-pie" += no_tables, {"-static"}},
                {compiler + "_32_bit_tables", omitting + " -m32", {""}},
                {compiler + "_32_bit_neither",
                 omitting + " -m32" += no_tables,
                 {"", "-static", "-fuse-ld=lld"}}});
  }
  all.push_back({"musl", "musl-gcc -O2" + no_tables, {"-static", ""}});
  return all;
}

class KnownStacksOfC : public KnownStacks, public ::testing::WithParamInterface<Build> {};

TEST_P(KnownStacksOfC, AreTrueAndWhole) {
  const auto& [name, compiler, links] = GetParam();
  write("empty.c", "#include <signal.h>\nint main(void) { return 0; }");
  for (const auto& link : links) {
    const auto build = compiler + " " += link;
    if (run(build + " empty.c -o empty && ./empty").status != 0)
      GTEST_SKIP() << "cannot build with " << build;
  }
  output_of(compiler + source + ".c -c -o program.o");
  for (const auto& link : links) {
    output_of(compiler + " -Wl,--build-id -pthread program.o -o program " += link);
    record_and_tally(link);
  }
  expect_true_and_whole();
}

INSTANTIATE_TEST_SUITE_P(Builds, KnownStacksOfC, ::testing::ValuesIn(builds()),
                         [](const auto& build) { return build.param.name; });

TEST_F(KnownStacks, OfRustAreTrueAndWhole) {
  // rustup finds its compilers by the real home.
  const char* home = std::getenv("HOME");
  const auto rustc = "HOME='" + std::string(home != nullptr ? home : "") + "' rustc ";
  if (run(rustc + "--version").status != 0) GTEST_SKIP() << "rustc is not installed";
  for (const auto* flags : {"", "-C panic=abort -C force-unwind-tables=no"}) {
    output_of(rustc + "--edition 2021 -O -o program " + flags + source + ".rs");
    record_and_tally(flags);
  }
  expect_true_and_whole();
}

}  // namespace
}  // namespace perfhost::test
