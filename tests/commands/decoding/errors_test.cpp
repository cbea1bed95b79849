// Traces that cannot be followed throughout.
#include <random>

#include "traced.hpp"

namespace perfhost::test {
namespace {

class TraceErrors : public Traced {
 protected:
  // The lines before the first error are the first of `before`, and the last lines are `after`.
  void expect_gap(const std::string& message, const Lines& before, const Lines& after) const {
    const auto lines = script(instruction_view);
    const auto error = std::ranges::find_if(
        lines, [](const auto& line) { return line.starts_with("instruction trace error"); });
    ASSERT_NE(error, lines.end());
    EXPECT_THAT(*error, HasSubstr("pid 100 tid 100"));
    EXPECT_THAT(*error, HasSubstr(message));
    const auto count = error - lines.begin();
    EXPECT_NEAR(count, before.size(), 30);
    const auto shared = std::min(count, std::ssize(before));
    EXPECT_TRUE(same_lines({lines.begin(), lines.begin() + shared},
                           {before.begin(), before.begin() + shared}));
    ASSERT_GT(lines.size(), after.size());
    EXPECT_TRUE(same_lines({lines.end() - std::ssize(after), lines.end()}, after));
    EXPECT_THAT(run("perfhost report").err, HasSubstr("instruction trace errors"));
    EXPECT_THAT(output_of("perfhost script --itrace=b"), Not(HasSubstr("error type")));
  }

  PtWriter started_with(Steps first) const {
    PtWriter writer;
    writer.sync_period = SIZE_MAX;
    writer.begin(steps.front().ip);
    for (const auto& step : first) writer.add(step);
    return writer;
  }
};

TEST_F(TraceErrors, AfterAnOverflowTheTraceGoesOn) {
  auto writer = started_with(steps.first(1500));
  writer.overflow(steps[3000].ip);
  for (const auto& step : steps.subspan(3000)) writer.add(step);
  writer.interrupt(steps.back().next);
  write("perf.data", with_one_thread(writer.bytes()).file());
  expect_gap("code 7: Overflow packet", instructions_of(steps.first(1500)),
             instructions_of(steps.subspan(3000)));
  expect_as_perf("script --itrace=e");
}

TEST_F(TraceErrors, ADamagedPacketCostsTheRestOfItsSegment) {
  auto writer = started_with(steps.first(1500));
  const std::size_t damaged = writer.bytes().size();
  for (const auto& step : steps.subspan(1500, 1500)) writer.add(step);
  writer.sync(steps[3000].ip);
  for (const auto& step : steps.subspan(3000)) writer.add(step);
  writer.interrupt(steps.back().next);
  write("perf.data",
        with_one_thread(std::string(writer.bytes()).replace(damaged, 2, "\x02\xff")).file());
  expect_gap("code 3: Bad packet", instructions_of(steps.first(1500)),
             instructions_of(steps.subspan(3000)));
}

TEST_F(TraceErrors, AMissingLibraryCostsOnlyItsOwnCode) {
  const auto program = log.files.front();
  for (auto& file : std::span(log.files).subspan(1)) file.path += ".gone";
  PtWriter writer;
  writer.compresses_returns = false;
  writer.add_turn(steps);
  write("perf.data",
        with_one_thread(writer.bytes(), {.config = TraceFormat::no_return_compression}).file());
  const auto is_outside = [&](const Step& step) {
    return step.ip < program.start || step.ip >= program.end;
  };
  EXPECT_THAT(script("--itrace=e").at(0),
              HasSubstr(hex(std::ranges::find_if(steps, is_outside)->ip) +
                        " code 5: Failed to get instruction"));
  EXPECT_THAT(run("perfhost report").err, ::testing::ContainsRegex("file is missing: .*\\.gone"));
  std::erase_if(log.steps, is_outside);
  EXPECT_TRUE(same_lines(script("--itrace=i1i -F ip"), instructions_of(log.steps)));
}

TEST_F(TraceErrors, LostDataIsReported) {
  auto file = with_one_thread(whole_trace());
  file.lose_data({.time = 5});
  write("perf.data", file.file());
  EXPECT_THAT(script("--itrace=e"), ElementsAre(HasSubstr("code 8: Lost trace data")));
}

TEST_F(TraceErrors, RandomDamageNeitherCrashesNorHangs) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable.
  for (int round = 0; round < 30; ++round) {
    const bool is_bts = round % 5 == 0;
    auto trace = is_bts ? bts_records(steps) : whole_trace();
    for (int count = 0; count <= 3 * round; ++count)
      trace[random() % trace.size()] = static_cast<char>(random());
    write("perf.data", with_one_thread(trace, {.kind = is_bts ? 2U : 1U,
                                               .config = TraceFormat::tsc,
                                               .has_snapshots = round % 2 == 0})
                           .file());
    EXPECT_EQ(run("timeout 60 perfhost script --itrace=i10ibxwpeg4l4 >/dev/null && perfhost report "
                  "-D >/dev/null")
                  .status,
              0)
        << round;
  }
}

TEST_F(TraceErrors, ACutFileGivesAllBeforeTheCut) {
  const auto bytes = with_one_thread(whole_trace()).pipe();
  write("perf.data", bytes.substr(0, bytes.size() - 500));
  const auto lines = script(branch_view);
  const auto all = branches_of(steps);
  ASSERT_LT(lines.size(), all.size());
  EXPECT_TRUE(same_lines(lines, {all.begin(), all.begin() + std::ssize(lines)}));
  EXPECT_THAT(run("perfhost script").err, HasSubstr("truncated"));
}

TEST_F(TraceErrors, WithoutItsDecoderARecordingShowsItsOtherSamples) {
  auto file = with_one_thread(whole_trace(), {.kind = 3});
  file.sample({.time = 5}, steps[0].ip);
  write("perf.data", file.file());
  EXPECT_THAT(script("-F event,ip,sym"), ElementsAre("cpu-clock:u: " + hex(steps[0].ip) + " main"));
  EXPECT_THAT(run("perfhost report").err,
              HasSubstr("no plugin has a decoder for its type, which is 3"));
  EXPECT_EQ(run("perfhost script --no-itrace").err, "");
  expect_failure("perfhost inject --itrace -o out.data", "no plugin has a decoder");
}

TEST_F(TraceErrors, BadChoicesAreNamed) {
  expect_failure("perfhost script --itrace=bz", "at 'z'");
  expect_failure("perfhost report --itrace=g5000", "from 1 to 1024");
  expect_failure("perfhost script --itrace=bs", "'s' needs the number");
  expect_failure("perfhost script --itrace=q", "'q' is not supported");
  expect_failure("perfhost script --insn-trace=words", "raw or disasm");
  expect_failure("perfhost inject --strip", "--strip needs --itrace");
}

}  // namespace
}  // namespace perfhost::test
