// Times, threads and CPUs.
#include <iomanip>

#include "traced.hpp"

namespace perfhost::test {
namespace {

using Time = Traced;

std::string seconds(std::uint64_t nanoseconds) {
  std::ostringstream text;
  text << nanoseconds / 1'000'000'000 << '.' << std::setw(9) << std::setfill('0')
       << nanoseconds % 1'000'000'000 << ':';
  return text.str();
}

Lines with_start(const std::string& start, Lines lines) {
  for (auto& line : lines) line.insert(0, start + " ");
  return lines;
}

TEST_F(Time, TicksBecomeNanosecondsWithoutOverflow) {
  // A year at 3 GHz, which is also more than the 56 bits that a packet has.
  constexpr std::uint64_t ticks = std::uint64_t{22'000'000} << 32;
  for (const std::uint64_t shift : {10, 31, 32}) {
    const std::uint64_t multiplier = (std::uint64_t{1} << shift) / 3;
    PtWriter writer;
    writer.ticks = ticks;
    writer.add_turn(steps.first(50));
    TraceFile file(
        {.config = TraceFormat::tsc, .shift = shift, .multiplier = multiplier, .zero = 77});
    file.start({}, "traced", log.files);
    file.add_trace({.time = ticks + 5000}, writer.bytes());
    write("perf.data", file.file());
    EXPECT_THAT(script("--itrace=b --ns -F time | uniq"),
                ElementsAre(seconds(77 + (ticks >> shift) * multiplier)));
  }
}

TEST_F(Time, AClockWithNoMultiplierLeavesTheTraceWithoutTimes) {
  write("perf.data",
        with_one_thread(whole_trace(), {.config = TraceFormat::tsc, .multiplier = 0}).file());
  EXPECT_TRUE(same_lines(script(branch_view), branches_of(steps)));
}

TEST_F(Time, EachOutcomeHasTheTimeOfTheLastTimingPacket) {
  PtWriter writer;
  writer.writes_mtc = true;
  writer.ticks = 5'000'000'123;
  writer.ticks_per_step = 9;
  Lines expected;
  writer.begin(steps.front().ip);
  for (const auto& step : steps) {
    writer.add(step);
    if (step.kind != Step::conditional || !step.branches()) continue;
    expected.push_back(seconds(writer.told_ticks()) + " jcc " + hex(step.ip));
  }
  writer.interrupt(steps.back().next);
  write("perf.data",
        with_one_thread(writer.bytes(), {.config = TraceFormat::tsc | TraceFormat::mtc}).file());
  EXPECT_TRUE(same_lines(script("--itrace=b --ns -F time,flags,ip | grep jcc"), expected));
  // From the first system call on, perf guesses at times.
  expect_as_perf("script --itrace=b --ns -F time,ip | sed -n 1,300p");

  // A period is rounded down to a power of two of ticks.
  const auto samples = script("--itrace=i5us -F period");
  EXPECT_NEAR(samples.size(), 9.0 * static_cast<double>(steps.size()) / 4096, 2);
  EXPECT_EQ(script("--itrace=i4096t -F period"), samples);
}

TEST_F(Time, OtherSamplesKeepTheirPlaceAmongThoseOfTheTrace) {
  PtWriter writer;
  TraceFile file({.config = TraceFormat::tsc});
  file.start({}, "traced", log.files);
  for (const std::uint64_t time : {1000, 3000}) {
    writer.ticks = time;
    writer.add_turn(steps.first(100));
    file.sample({.time = time + 1000}, steps[0].ip);
  }
  file.add_trace({.time = 5000}, writer.bytes());
  write("perf.data", file.file());
  EXPECT_THAT(script("--itrace=b -F event | uniq"),
              ElementsAre("branches:u:", "cpu-clock:u:", "branches:u:", "cpu-clock:u:"));
  EXPECT_THAT(script("--no-itrace -F event"), ElementsAre("cpu-clock:u:", "cpu-clock:u:"));
}

TEST_F(Time, EachThreadMayHaveItsOwnBuffer) {
  TraceFile file({.config = TraceFormat::tsc});
  file.start({}, "traced", log.files);
  file.start_thread({.tid = 101, .time = 2});
  std::array<PtWriter, 2> writers;
  Lines expected;
  for (std::size_t turn = 0; turn < 10; ++turn) {
    const auto part = steps.subspan(turn / 2 * 300, 300);
    writers.at(turn % 2).ticks = 1000 * (turn + 1);
    writers.at(turn % 2).add_turn(part);
    expected = expected + with_start(turn % 2 == 0 ? "100/100" : "100/101", branches_of(part));
  }
  file.add_trace({.tid = 101, .time = 20000}, writers[1].bytes());
  file.add_trace({.tid = 100, .time = 20000}, writers[0].bytes());
  write("perf.data", file.file());
  EXPECT_TRUE(same_lines(script("--itrace=be -F pid,tid,flags,ip,addr"), expected));
  expect_as_perf("script --itrace=be --ns -F tid,time,ip");
}

TEST_F(Time, ProcessesTakeTurnsOnCpusAndKeepTheirStacks) {
  const std::array logs = {log, StepLog::of(HELPERS "/traced-static", "plain"),
                           StepLog::of(HELPERS "/traced", "plain")};
  const Lines names = {"first", "second", "third"};
  TraceFile file({.config = TraceFormat::tsc, .is_per_cpu = true});
  std::array<PtWriter, 2> writers;
  Lines expected;
  for (std::size_t turn = 0; turn < 24; ++turn) {
    const std::size_t process = turn % 3;
    Place place{static_cast<int>(100 * (process + 1)), static_cast<int>(turn % 2),
                1000 * (turn + 1)};
    if (turn < 3) file.start(place, names[process], logs.at(process).files);
    if (turn < 2) file.start_tracing(place);
    file.switch_to(place);
    const auto part = Steps(logs.at(process).steps).subspan(turn / 3 * 200, 200);
    writers.at(turn % 2).ticks = place.time + 10;
    writers.at(turn % 2).add_turn(part);
    place.time += 500;
    file.switch_to(place, true);
    expected = expected + with_start(names[process] + " [00" + std::to_string(place.cpu) + "]",
                                     branches_of(part));
  }
  for (const int cpu : {0, 1}) file.add_trace({.cpu = cpu, .time = 50000}, writers.at(cpu).bytes());
  write("perf.data", file.file());
  EXPECT_TRUE(same_lines(script("--itrace=be -F comm,cpu,flags,ip,addr"), expected));
  // The outermost call was made in the first turn, on whichever CPU.
  EXPECT_THAT(
      script("--itrace=i50ig1000 -F ip,sym | awk 'NF == 0 { print last } { last = $2 }' | sort -u"),
      ElementsAre("main"));
  expect_as_perf("script --itrace=be --ns -F comm,tid,cpu,time,flags,ip,addr");
}

TEST_F(Time, ALibraryMayTakeTheAddressesOfAnother) {
  auto other = StepLog::of(HELPERS "/traced-static", "plain");
  auto earlier = log.files.front();
  earlier.end += other.files[0].start - earlier.start;
  earlier.start = other.files[0].start;
  std::vector moved(steps.begin(), steps.begin() + 300);
  for (auto& step : moved) {
    step.ip += earlier.start - log.files.front().start;
    step.next += earlier.start - log.files.front().start;
  }
  PtWriter writer;
  TraceFile file({.config = TraceFormat::tsc});
  file.start({}, "traced", {earlier});
  writer.ticks = 1000;
  writer.add_turn(moved);
  file.start({.time = 2000}, "traced", other.files);
  writer.ticks = 3000;
  writer.add_turn(other.steps);
  file.add_trace({.time = 5000}, writer.bytes());
  write("perf.data", file.file());
  EXPECT_TRUE(same_lines(script(branch_view), branches_of(moved) + branches_of(other.steps)));
}

}  // namespace
}  // namespace perfhost::test
