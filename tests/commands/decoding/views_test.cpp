// What script, report, export and inject make of a trace.
#include <cstdlib>

#include "traced.hpp"

namespace perfhost::test {
namespace {

class Views : public Traced {
 protected:
  void SetUp() override {
    Traced::SetUp();
    if (!IsSkipped()) write_whole();
  }

  // perf names some functions of libc by other aliases.
  void keep_to_own_code() {
    steps = steps.first(1500);
    write_whole();
  }
};

TEST_F(Views, ScriptShowsCallsUnlessToldOtherwise) {
  keep_to_own_code();
  EXPECT_THAT(script("| sed -E 's/[0-9a-f]{12} |\\+0x[0-9a-f]+| \\([^)]*\\)//g'"),
              Contains("traced 100 1 branches:u: main => plain"));
  for (const std::string options :
       {"", "--itrace", "--itrace=b", "--itrace=b -F +flags", "--itrace=b -F -period,+addr,+flags",
        "--itrace=b -F addr,sym", "--itrace=b -F ip,addr,insn,insnlen",
        "--itrace=i1i -F flags,ip,addr", "--itrace=p", "--itrace=cr -F callindent,ip,sym"}) {
    expect_as_perf("script " + options);
  }
}

TEST_F(Views, AScriptMayChooseItsSamplesAndSeesTheirFlags) {
  if (run("perfhost script-python --help").status != 0) GTEST_SKIP() << "built without Python";
  keep_to_own_code();
  write("flags.py",
        "import perf_trace_context as context\n"
        "def trace_begin(): context.perf_set_itrace_options(context.perf_script_context, 'bI')\n"
        "def process_event(all): print(all['sample']['flags'], all['sample']['flags_disp'])\n");
  EXPECT_THAT(lines_of("perfhost script -s flags.py"), Contains("bo jcc"));
  EXPECT_THAT(lines_of("perfhost script --itrace=c -s flags.py"), Not(Contains("bo jcc")));
}

TEST_F(Views, CallTracesAreIndented) {
  const auto calls = exact_lines("perfhost script --call-ret-trace | cut -f2- | sed 's/ *$//'");
  const auto start = std::ranges::find(calls, "    plain");
  ASSERT_NE(start, calls.end());
  EXPECT_THAT(Lines(start + 1, start + 3), ElementsAre("        descend", "            descend"));
  EXPECT_EQ(std::ranges::count(calls, "    plain"), 2);
  keep_to_own_code();
  expect_as_perf("script --call-trace");
  expect_as_perf("script --call-ret-trace");
}

TEST_F(Views, InstructionTracesHaveBytesAndDisassembly) {
  Lines expected;
  for (const auto& step : steps) {
    expected.push_back(hex(step.ip) + " insn:");
    for (const char byte : step.bytes)
      expected.back() += " " + hex(0x100U | static_cast<unsigned char>(byte)).substr(1);
  }
  EXPECT_TRUE(same_lines(script("--itrace=i1i -F ip,insn"), expected));
  const auto call = std::ranges::find(steps, Step::call, &Step::kind);
  const auto line = static_cast<std::size_t>(call - steps.begin());
  const auto text = "call 0x" + hex(call->next);
  EXPECT_THAT(script("--insn-trace").at(line),
              AllOf(HasSubstr(" insn: e8 "), testing::EndsWith(text)));
  for (const std::string options : {"--insn-trace=disasm", "--insn-trace --xed"}) {
    EXPECT_THAT(script(options).at(line), testing::EndsWith("/traced) " + text));
  }
  keep_to_own_code();
  if (!has_perf_6_1()) GTEST_SKIP() << "the rest needs perf 6.1";
  EXPECT_TRUE(same_lines(exact_lines("perfhost script --insn-trace=raw"),
                         exact_lines("perf script --insn-trace")));
}

TEST_F(Views, ReportCountsInstructionsByFileAndFunction) {
  Counts by_file;
  for (const auto& step : steps) {
    for (const auto& file : log.files) {
      if (step.ip >= file.start && step.ip < file.end)
        ++by_file[file.path.substr(file.path.rfind('/') + 1)];
    }
  }
  EXPECT_EQ(by_file.size(), 3);
  EXPECT_EQ(samples_by("dso", "--itrace=i1i"), by_file);
  const auto by_symbol = samples_by("sym", "--itrace=i1i -d traced");
  EXPECT_GT(by_symbol.at("[.] compare"), 300);
  EXPECT_THAT(output_of("perfhost report --itrace=i10ig -g caller"), HasSubstr("sort_numbers"));
  EXPECT_THAT(output_of("perfhost report --header"), Not(HasSubstr("name = instructions")));
  if (!has_perf()) GTEST_SKIP() << "the rest needs perf";
  EXPECT_EQ(samples_by("dso", "--itrace=i1i", "perf"), by_file);
}

TEST_F(Views, SamplesReachEventFilesAndFormats) {
  output_of("perfhost script --itrace=bi1i --per-event-dump -F ip");
  EXPECT_TRUE(same_lines(lines_of("cat perf.data.instructions:u.dump"), instructions_of(steps)));
  EXPECT_EQ(lines_of("cat perf.data.branches:u.dump").size(), branches_of(steps).size());
  for (const std::string format : {"csv", "json"}) {
    EXPECT_THAT(output_of("perfhost report --itrace=i10i --format " + format),
                HasSubstr("descend"));
  }
  EXPECT_THAT(output_of("perfhost export --itrace=i10ig --format folded -o -"),
              HasSubstr("main;plain;sort_numbers"));
}

TEST_F(Views, InjectStoresTheSamplesInThePlaceOfTheTrace) {
  auto file = with_one_thread(whole_trace());
  file.sample({.time = 5}, steps[0].ip);
  write("perf.data", file.file());
  output_of(
      "perfhost inject --itrace=bi10ig4l2 -o all.data && perfhost inject --itrace=i1i --strip -o "
      "bare.data");
  EXPECT_THAT(output_of("perfhost report --stats -i all.data"), Not(HasSubstr("AUXTRACE")));
  const std::string view = " -F sw:event -F hw:event,ip,addr,sym,brstack";
  EXPECT_TRUE(same_lines(script("-i all.data" + view), script("--itrace=bi10ig4l2" + view)));
  EXPECT_THAT(script("-i all.data -F event | sort -u"),
              ElementsAre("branches:u:", "cpu-clock:u:", "instructions:u:"));
  EXPECT_TRUE(same_lines(script("-i bare.data -F ip"), instructions_of(steps)));
  if (!has_perf()) GTEST_SKIP() << "the rest needs perf";
  EXPECT_TRUE(same_lines(lines_of("perf script -i bare.data -F ip"), instructions_of(steps)));
  EXPECT_EQ(samples_by("dso", "-i all.data", "perf"), samples_by("dso", "-i all.data"));
  if (!has_perf_6_1())
    GTEST_SKIP() << "the rest needs perf 6.1: `perf script` 6.12 crashes on a pipe";
  write("piped.data", file.pipe());
  EXPECT_TRUE(same_lines(
      lines_of("cat piped.data | perfhost inject --itrace=i1i --strip | perf script -F ip,dso"),
      script("-i bare.data -F ip,dso")));
}

TEST_F(Views, InjectKeepsErrorsAndPayloads) {
  step_through("traced", "special");
  auto file = with_one_thread(whole_trace());
  file.lose_data({.time = 5});
  write("perf.data", file.file());
  output_of("perfhost inject --itrace=we -o out.data");
  EXPECT_TRUE(same_lines(script("-i out.data"), script("--itrace=we")));
  expect_as_perf("script -i out.data");
}

TEST_F(Views, PacketsAreDumpedAsPerfDoes) {
  const std::string packets = " report -D | grep -E '^\\.  [0-9a-f]{8}:|^  [A-Z]|Intel'";
  step_through("traced", "special");
  write_whole();
  EXPECT_THAT(output_of("perfhost" + packets), HasSubstr("PTWRITE 0x6f6c6c6568 IP:1"));
  expect_as_perf(packets);
  write("perf.data", with_one_thread(bts_records(steps), {.kind = 2}).file());
  expect_as_perf(packets);
}

TEST_F(Views, ARealRecordingsPacketsAreDumpedAsPerfDoes) {
  const char* root = std::getenv("PERFHOST_CORPUS");
  if (root == nullptr || !has_perf()) GTEST_SKIP() << "this needs PERFHOST_CORPUS and perf";
  const auto paths =
      lines_of("find '" + std::filesystem::absolute(root).string() + "' -name '*intel_pt*'");
  ASSERT_THAT(paths, Not(IsEmpty()));
  for (const auto& path : paths) {
    expect_as_perf("report -D -f -i '" + path + "' | grep -E '^\\.  [0-9a-f]{8}:|Intel Proc'");
  }
}

}  // namespace
}  // namespace perfhost::test
