// Public recordings from other machines and kernels. PERFHOST_CORPUS names their folder, whose
// samples.tsv lists each file with its number of samples.
#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class Corpus : public Sandbox {
 protected:
  void SetUp() override {
    const char* root = std::getenv("PERFHOST_CORPUS");
    if (root == nullptr) GTEST_SKIP() << "PERFHOST_CORPUS is not set";
    const auto corpus = std::filesystem::absolute(root);
    std::ifstream list(corpus / "samples.tsv");
    std::string name;
    for (std::size_t count = 0; list >> name >> count;) {
      inputs["-f -i '" + (corpus / name).string() + "'"] = count;
    }
    ASSERT_FALSE(inputs.empty()) << "no samples.tsv in " << root;
  }

  std::map<std::string, std::size_t> inputs;
};

TEST_F(Corpus, EverySampleIsReadAndNoneGetsThisMachinesNames) {
  for (const auto& [input, count] : inputs) {
    const auto lines = lines_of("perfhost script -G --no-itrace -F ip,sym " + input);
    EXPECT_EQ(lines.size(), count) << input;
    const auto is_named = [](const std::string& line) {
      return !line.ends_with(" [unknown]") && line.find(" bpf_") == std::string::npos;
    };
    EXPECT_EQ(std::ranges::count_if(lines, is_named), 0) << input;
    EXPECT_THAT(output_of("perfhost report --header " + input), Not(HasSubstr("damaged"))) << input;
  }
}

TEST_F(Corpus, SamplesAndRowsEqualPerfs) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  std::size_t compared = 0;
  for (const auto& [input, count] : inputs) {
    const auto script = " script -G --no-itrace --ns -F comm,pid,tid,time,period,ip " + input;
    const auto theirs = run("perf" + script);
    if (theirs.status != 0) continue;
    ++compared;
    EXPECT_TRUE(lines_of("perfhost" + script) == content_lines(theirs.out)) << input;
    if (input.find("powerpc") != std::string::npos) continue;  // perf report crashes on it.
    // Unless it is given a width, perf cuts the names that threads had earlier.
    EXPECT_EQ(samples_by("comm,dso", input),
              samples_by("comm,dso", "-w 16,16,200 " + input, "perf"))
        << input;
  }
  EXPECT_GT(compared, inputs.size() / 2);
}

TEST_F(Corpus, BranchesGroupsAndWeightsEqualPerfs) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  // The 3.4 recording says that the kernel starts at 0, so perf gives it the empty branches too.
  const std::multimap<std::string, std::string> views = {
      {"branch-4.14", "-s comm,dso_from,dso_to"},
      {"branch-3.8", "-s comm,dso_from,dso_to -w 0,0,30,40,40"},
      {"branch_stack", "-w 0,0,30,40"},  // With symbols after -s, perf would add an IPC column.
      {"branch", "-s comm,in_tx,abort"},
      {"branch-3.", "--hierarchy -s mispredict,comm"},
      {"branch-4.14", "-s dso_to,cycles --percent-limit 0.3"},
      {"group_desc", "-s comm,dso"},
      {"weight_struct", "-s dso,local_weight,weight,local_ins_lat"}};
  std::size_t compared = 0;
  for (const auto& [input, count] : inputs) {
    for (const auto& [kind, options] : views) {
      if (input.find(kind) == std::string::npos) continue;
      const auto report = " report --stdio -n " + options + " " += input + " | tr -s ' ' | sort";
      EXPECT_EQ(lines_of("perfhost" + report), lines_of("perf" + report)) << report;
      ++compared;
    }
  }
  EXPECT_GT(compared, 0);
}

TEST_F(Corpus, DiffMatchesWeightsWhateverTheirSamples) {
  std::size_t compared = 0;
  for (const auto& [input, count] : inputs) {
    if (input.find("weight_struct") == std::string::npos) continue;
    const auto path = input.substr(input.find('\''));
    const auto diff = "perfhost diff -f " + path + " " += path + " -s ";
    EXPECT_EQ(lines_of(diff + "weight"), lines_of(diff + "local_weight"));
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

}  // namespace
}  // namespace perfhost::test
