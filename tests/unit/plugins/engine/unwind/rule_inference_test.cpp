// The tables of real libraries are the truth for the rules that are read without them.
#include <fmt/format.h>

#include "support/dice.hpp"
#include "support/rule_comparison.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class Inference : public Sandbox {
 protected:
  void expect_agreement(const std::string& path, bool calls_only = false) const {
    constexpr long count = 2000;
    const auto machine = symbols::ElfFile::open(path).value().header().e_machine;
    RuleComparison comparison(path, machine == EM_AARCH64 ? unwind::aarch64::architecture()
                                                          : unwind::x86_64::architecture());
    auto places = comparison.places();
    if (calls_only) std::erase_if(places, [](const auto& place) { return !place.is_return; });
    std::map<Verdict, long> verdicts;
    std::string faults;
    Dice dice(1);
    for (long round = 0; round < count; ++round) {
      const auto place = places.at(dice.below(places.size()));
      const auto verdict = comparison.judge(place);
      if (verdict) ++verdicts[*verdict];
      if (verdict > Verdict::unknown) faults += fmt::format(" {:x}", place.address);
    }
    EXPECT_GT(verdicts[Verdict::right], count * 95 / 100) << path;
    // Some tables are wrong themselves.
    EXPECT_LE(verdicts[Verdict::wrong_frame] + verdicts[Verdict::wrong_register], count / 400)
        << path << faults;
  }

  // Empty if there is none.
  std::string library(const std::string& compiler, const std::string& name) const {
    const auto path = run(compiler + " -print-file-name=" + name + " | tr -d '\\n'").out;
    return path.starts_with('/') ? path : "";
  }
};

TEST_F(Inference, AgreesWithTheTablesOfTheCLibrary) {
  expect_agreement(library("gcc", "libc.so.6"));
}

// The tables of that C library's assembly are too often wrong.
TEST_F(Inference, AgreesWithTheTablesOfA32BitLibrary) {
  const auto path = library("gcc -m32", "libm.so.6");
  if (path.empty() || symbols::ElfFile::open(path).value().header().e_machine != EM_386)
    GTEST_SKIP() << "cannot build with gcc -m32";
  expect_agreement(path);
}

TEST_F(Inference, AgreesWithClangsTablesForEachCpu) {
  for (const std::string target : {"x86_64", "i686", "aarch64"}) {
    output_of(
        "clang -O2 -fasynchronous-unwind-tables -fPIC -shared -nostdlib -fuse-ld=lld -s -o library "
        "$SOURCE/tests/support/programs/varied_frames.c --target=" +
        target + "-linux-gnu");
    // Before version 15, its tables for ARM are right only at calls.
    expect_agreement(folder / "library", target == "aarch64");
  }
}

}  // namespace
}  // namespace perfhost::test
