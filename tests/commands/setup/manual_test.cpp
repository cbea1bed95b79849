// The commands of the README and the guides. A block marked `sh` is run, and one marked `shell`
// needs something of the reader's own.
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

struct Guide {
  std::string name;
  Lines signs;                 // Of what it promises, in the output.
  std::string needs = "true";  // A command that must succeed.
};

class Manual : public LiveSandbox {
 protected:
  std::string follow(const std::string& page) const {
    write("steps.sh",
          "sudo() { \"$@\"; }\n"
          "rustc() { HOME=$(getent passwd $UID | cut -d: -f6) command rustc \"$@\"; }\n" +
              output_of("sed -n '/^```sh$/,/^```$/{/^```/!p}' $SOURCE/" + page));
    return output_of(with_tracefs() + "bash -e steps.sh 2>&1");
  }
};

TEST_F(Manual, TheReadmeWorksAsItIsWritten) {
  // The build is what runs this test.
  output_of("ln -s $SOURCE/sdk . && ln -s $BUILD build && ln -s /bin/true build.sh");
  const auto output = follow("README.md");
  EXPECT_THAT(output, HasSubstr("[.] demo::count_by_division"));
  EXPECT_THAT(output, HasSubstr("Directory\n"));
}

class Guides : public Manual, public ::testing::WithParamInterface<Guide> {};

TEST_P(Guides, WorkAsTheyAreWritten) {
  const auto& [name, signs, needs] = GetParam();
  if (run(needs).status != 0) GTEST_SKIP() << "needs " << needs;
  output_of("cp $SOURCE/docs/examples/* .");
  const auto output = follow("docs/guides/" + name + ".md");
  for (const auto& sign : signs) EXPECT_THAT(output, ::testing::ContainsRegex(sign));
}

const std::string root = "test $(id -u) = 0 && test $(uname -m) = x86_64";

INSTANTIATE_TEST_SUITE_P(
    Each, Guides,
    ::testing::Values(
        Guide{"first-profile", {"Your own programs +yes", "find_product", "Open perf.html"}},
        Guide{"why-slow", {"task-clock", "price_basket\n +take_order", "product.id == id"}},
        Guide{"waiting", {"sleep +shop +\\[.\\] ask_bank", "user-mutex +ledger_lock"}, root},
        Guide{"memory", {"heap-live", "write_ledger"}, root},
        Guide{"slow-call", {"1600 [^\n]*take_order", "ask_bank", "\nperf.data.2"}, root},
        Guide{"comparing", {"Baseline total", "status 2"}},
        Guide{"languages",
              {"Counter.update", "java.util.HashMap", "countWords", "runtime.mallocgc",
               "words::count_words"},
              root + " && which python3 javac node go rustc"},
        Guide{"fleet", {"Added [0-9]+ samples", "Baseline total"}},
        Guide{"containers", {"Stacks of any depth"}}, Guide{"from-perf", {"find_product"}}),
    [](const auto& each) {
      auto name = each.param.name;
      std::erase(name, '-');
      return name;
    });

}  // namespace
}  // namespace perfhost::test
