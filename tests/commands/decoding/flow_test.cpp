// Intel PT and BTS give back exactly what was stepped.
#include "traced.hpp"

namespace perfhost::test {
namespace {

using Flow = Traced;

TEST_F(Flow, EveryBranchAndInstructionIsTheSteppedOne) {
  write_whole();
  EXPECT_TRUE(same_lines(script(branch_view), branches_of(steps)));
  EXPECT_TRUE(same_lines(script(instruction_view), instructions_of(steps)));
  EXPECT_EQ(run("perfhost script --itrace=be").err, "");
  expect_as_perf(std::string("script") + branch_view);
  expect_as_perf(std::string("script") + instruction_view);
}

TEST_F(Flow, ReturnsNeedNotBeCompressed) {
  PtWriter writer;
  writer.compresses_returns = false;
  writer.add_turn(steps);
  write("perf.data",
        with_one_thread(writer.bytes(), {.config = TraceFormat::no_return_compression}).file());
  EXPECT_TRUE(same_lines(script(branch_view), branches_of(steps)));
}

TEST_F(Flow, ALongTraceIsTheSameHoweverItIsCutAndShared) {
  Lines expected;
  PtWriter writer;
  for (int turn = 0; turn < 30; ++turn) {
    writer.sync_period = turn < 20 ? 300 : SIZE_MAX;
    writer.add_turn(steps);
    expected = std::move(expected) + branches_of(steps);
  }
  TraceFile file;
  file.start({}, "traced", log.files);
  for (std::size_t done = 0; done < writer.bytes().size(); done += 5003) {
    file.add_trace({}, writer.bytes().substr(done, 5003));
  }
  write("perf.data", file.file());
  for (const std::string threads : {"1", "2", "7"}) {
    const auto command = "PERFHOST_THREADS=" + threads + " perfhost script" += branch_view;
    EXPECT_TRUE(same_lines(lines_of(command), expected)) << threads;
  }
}

TEST_F(Flow, APipeIsReadAsAFileIs) {
  write("piped.data", with_one_thread(whole_trace()).pipe());
  EXPECT_TRUE(same_lines(lines_of(std::string("cat piped.data | perfhost script") + branch_view),
                         branches_of(steps)));
  EXPECT_TRUE(same_lines(script(std::string("-i piped.data") + branch_view), branches_of(steps)));
}

TEST_F(Flow, PeriodsCountInstructions) {
  write_whole();
  Lines expected;
  for (std::size_t index = 99; index < steps.size(); index += 100) {
    expected.push_back("100 " + hex(steps[index].ip));
  }
  EXPECT_TRUE(same_lines(script("--itrace=i100i -F period,ip"), expected));
  expect_as_perf("script --itrace=i100i" + unnamed);
}

TEST_F(Flow, CallsAndReturnsCanBeChosen) {
  write_whole();
  const auto starting = [&](const Lines& starts) {
    auto lines = branches_of(steps);
    std::erase_if(lines, [&](const std::string& line) {
      return std::ranges::none_of(starts,
                                  [&](const auto& start) { return line.starts_with(start); });
    });
    return lines;
  };
  EXPECT_TRUE(same_lines(script("--itrace=c -F flags,ip,addr"), starting({"call", "tr end"})));
  EXPECT_TRUE(same_lines(script("--itrace=r -F flags,ip,addr"), starting({"return", "tr strt"})));
  expect_as_perf("script --itrace=cr" + unnamed);
}

TEST_F(Flow, StacksHoldTheCallsThatHaveNotReturned) {
  step_through("traced-static", "plain");
  write_whole();
  const auto in_file = [&](std::uint64_t ip) {
    return hex(ip - log.files[0].start + log.files[0].offset);
  };
  Lines expected;
  std::vector<std::uint64_t> calls;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto& step = steps[index];
    if (index % 7 == 6) {
      expected.push_back(in_file(step.ip));
      for (std::size_t depth = 1; depth < 5 && depth <= calls.size(); ++depth) {
        expected.push_back(in_file(calls[calls.size() - depth]));
      }
    }
    if (step.is_call()) calls.push_back(step.end());
    if (step.kind == Step::back) calls.pop_back();
  }
  EXPECT_TRUE(same_lines(script("--itrace=i7ig5 -F ip"), expected));
}

TEST_F(Flow, BranchStacksHoldTheLastBranches) {
  steps = steps.first(600);
  write_whole();
  Lines expected;
  Lines branches = {"0x0/0x" + hex(steps[0].ip)};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (index % 50 == 49) {
      const auto last = branches.rbegin();
      expected.push_back(last[0] + "/-/-/-/0/ " + last[1] + "/-/-/-/0/ " + last[2] + "/-/-/-/0/");
    }
    if (steps[index].branches())
      branches.push_back("0x" + hex(steps[index].ip) + "/0x" + hex(steps[index].next));
  }
  EXPECT_TRUE(same_lines(script("--itrace=i50il3 -F brstack"), expected));
  EXPECT_THAT(output_of("perfhost report --itrace=i50il3 -s symbol_from,symbol_to"),
              HasSubstr("descend"));
}

TEST_F(Flow, PayloadsAndTransactionsAreSamples) {
  step_through("traced", "special");
  write_whole();
  EXPECT_TRUE(same_lines(script(branch_view), branches_of(steps)));
  EXPECT_TRUE(same_lines(script(instruction_view), instructions_of(steps)));
  EXPECT_THAT(script("--itrace=w -F event,synth,ip,sym | sed 's/ [0-9a-f]* w/ w/'"),
              ElementsAre("ptwrite: IP: 1 payload: 0x1122334455667788 write_payloads",
                          "ptwrite: IP: 1 payload: 0x6f6c6c6568 hello write_payloads"));
  Lines transactions;
  for (const auto& step : steps) {
    if (step.kind >= Step::xbegin) transactions.push_back(hex(step.ip));
  }
  EXPECT_TRUE(same_lines(script("--itrace=x -F ip"), transactions));
  EXPECT_TRUE(same_lines(script("--itrace=xs3 -F ip"), {transactions.back()}));
  expect_as_perf("script --itrace=w");
  expect_as_perf("script --itrace=x -F +flags");
  expect_as_perf(std::string("script") + branch_view);
}

TEST_F(Flow, BtsHasEveryBranch) {
  write("perf.data", with_one_thread(bts_records(steps), {.kind = 2}).file());
  EXPECT_TRUE(same_lines(script(branch_view), branches_of(steps, true)));
  EXPECT_THAT(run("perfhost script --itrace=i").err, HasSubstr("does not tell every instruction"));
  // perf drops the last record of a buffer.
  write("perf.data",
        with_one_thread(bts_records(steps) + std::string(24, '\0'), {.kind = 2}).file());
  expect_as_perf(std::string("script") + branch_view);
  expect_as_perf("script --itrace=cr -F ip,addr,insn");
  expect_as_perf("script" + unnamed);
}

TEST_F(Flow, SkippingCountsAlikeForPtAndBts) {
  const auto without_ten = [](Lines lines) { return Lines(lines.begin() + 10, lines.end()); };
  write_whole();
  EXPECT_TRUE(
      same_lines(script("--itrace=bs10 -F flags,ip,addr"), without_ten(branches_of(steps))));
  EXPECT_TRUE(same_lines(script("--itrace=i1is10 -F ip"), without_ten(instructions_of(steps))));
  write("perf.data", with_one_thread(bts_records(steps), {.kind = 2}).file());
  EXPECT_TRUE(
      same_lines(script("--itrace=bs10 -F flags,ip,addr"), without_ten(branches_of(steps, true))));
}

TEST_F(Flow, SnapshotsThatOverlapAreReadOnce) {
  const auto trace = whole_trace();
  const std::size_t part = trace.size() / 4;
  auto file = with_one_thread(trace.substr(0, 2 * part + 1), {.has_snapshots = true});
  file.add_trace({}, trace.substr(part, 2 * part + 3));
  file.add_trace({}, trace.substr(part + 5));
  write("perf.data", file.file());
  EXPECT_TRUE(same_lines(script(branch_view), branches_of(steps)));

  const auto records = bts_records(steps);
  file = with_one_thread(records.substr(0, 24 * 900), {.kind = 2, .has_snapshots = true});
  file.add_trace({.time = 2000}, records.substr(24 * 500));
  write("perf.data", file.file());
  EXPECT_TRUE(same_lines(script(branch_view), branches_of(steps, true)));
}

TEST_F(Flow, ASnapshotAfterAGapStartsAtItsFirstSyncPoint) {
  PtWriter writer;
  writer.sync_period = SIZE_MAX;
  writer.add_turn(steps.first(1000));
  const auto first = writer.bytes();
  writer.add_turn(steps.subspan(1000, 1000));
  const std::size_t overwritten = writer.bytes().size() - 21;
  writer.sync(0);
  writer.add_turn(steps.subspan(2000));
  auto file = with_one_thread(first, {.has_snapshots = true});
  file.add_trace({}, writer.bytes().substr(overwritten));
  write("perf.data", file.file());
  EXPECT_TRUE(same_lines(script(branch_view),
                         branches_of(steps.first(1000)) + branches_of(steps.subspan(2000))));
}

}  // namespace
}  // namespace perfhost::test
