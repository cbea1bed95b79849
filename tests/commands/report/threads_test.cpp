// A recording that is long enough for every stage to be spread over threads.
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "support/dice.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

// Six CPUs run processes that put new files at one address, and fork. A few stacks are hot, and
// many are rare.
class ManyCpus : public Sandbox {
 protected:
  static constexpr std::uint32_t cpus = 6;
  static constexpr std::uint64_t round_length = 40'000'000;

  ManyCpus() {
    recording.with_stacks = true;
    for (std::uint64_t each = 1; each <= 40; ++each)
      recording.function(0x1000 * each, fmt::format("f{}", each));
    for (std::uint32_t cpu = 0; cpu < cpus; ++cpu) {
      recording.name(0, cpu + 1, fmt::format("task{}", cpu));
      running.emplace_back(cpu + 1, "[unknown]");
    }
    for (std::uint64_t round = 0; round < 5; ++round) {
      for (std::uint32_t cpu = 0; cpu < cpus; ++cpu) {
        for (std::uint64_t step = 0; step < 2000; ++step)
          act(cpu, 1'000'000 + round * round_length + step * (round_length / 2000) + cpu);
      }
      recording.end_round();
    }
    write("perf.data", recording.file());
  }

  void act(std::uint32_t cpu, std::uint64_t time) {
    auto& [pid, file] = running[cpu];
    if (dice.one_in(1500))
      return recording.map(time, pid, 0x400000, 0x100000,
                           file = fmt::format("lib{}", dice.below(9)));
    if (dice.one_in(3000)) {
      recording.fork(time, next_pid, next_pid, pid);
      pid = next_pid++;
      return;
    }
    SyntheticSample sample{.time = time,
                           .pid = pid,
                           .period = 1 + dice.below(100),
                           .cpu = cpu,
                           .in_kernel = dice.one_in(2)};
    const std::uint32_t variety = dice.one_in(4) ? 40 : 2;
    const auto address = [&] {
      return sample.in_kernel ? 0x1000 * (1 + dice.below(variety)) + 1
                              : 0x400010 + 8 * dice.below(variety * variety * variety / 4);
    };
    sample.ip = address();
    for (auto depth = dice.below(4); depth != 0; --depth) sample.callers.push_back(address());
    recording.sample(sample);
    const auto code = sample.in_kernel ? fmt::format("f{}", sample.ip / 0x1000) : file;
    ++by_code[fmt::format("task{}|{}", cpu, code)];
    ++by_cpu_and_time[fmt::format("{:03}|0.{:06}", cpu, time / 10'000'000 * 10'000)];
    periods.emplace_back(time, sample.period);
  }

  void expect_same_with_any_threads(const std::string& command) const {
    const auto digest = [&](int threads) {
      return output_of(fmt::format("PERFHOST_THREADS={} perfhost {} >out; test -s out; md5sum out",
                                   threads, command));
    };
    const auto alone = digest(1);
    for (const int threads : {2, 7, 64})
      EXPECT_EQ(digest(threads), alone) << command << " with " << threads;
  }

  Dice dice{7};
  SyntheticRecording recording;
  std::vector<std::pair<std::uint32_t, std::string>> running;  // By CPU: the process and its file.
  std::uint32_t next_pid = 100;
  Counts by_code;
  Counts by_cpu_and_time;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> periods;  // With their times.
};

TEST_F(ManyCpus, EachSampleIsCountedInTheFileOfItsMoment) {
  EXPECT_EQ(samples_by("comm,dso", "", "PERFHOST_THREADS=7 perfhost"), by_code);
  EXPECT_EQ(samples_by("cpu,time", "--time-quantum 10ms", "PERFHOST_THREADS=7 perfhost"),
            by_cpu_and_time);
}

TEST_F(ManyCpus, SumsKeepToTheChosenTimes) {
  const auto chosen = std::ranges::count_if(periods, [](const auto& each) {
    return each.first >= 50'000'500 && each.first <= 120'000'500;
  });
  long counted = 0;
  for (const auto& [row, count] : samples_by("comm", "--time 0.050000500,0.120000500"))
    counted += count;
  EXPECT_EQ(counted, chosen);
}

TEST_F(ManyCpus, ScriptPrintsInTimeOrder) {
  std::ranges::sort(periods);
  Lines expected;
  for (const auto& [time, period] : periods) expected.push_back(std::to_string(period));
  EXPECT_TRUE(lines_of("PERFHOST_THREADS=7 perfhost script -F period") == expected);
}

TEST_F(ManyCpus, ViewsAreTheSameWithAnyThreads) {
  for (const auto* command : {"report", "report --no-children -g folded,0 -s cpu,srcline", "script",
                              "diff perf.data perf.data --noise"})
    expect_same_with_any_threads(command);
}

TEST_F(ManyCpus, ExportsAreTheSameWithAnyThreads) {
  for (const std::string format : {"html", "folded", "pprof", "callgrind", "svg", "firefox"})
    expect_same_with_any_threads("export -q --format " + format);
  output_of("perfhost export -q --format pprof | gzip --test");
}

// A pipe is neither scanned nor inflated ahead.
TEST_F(ManyCpus, ACompressedFileReadsAsAPlainOne) {
  const auto expected = output_of("perfhost script | md5sum");
  recording.compress(81);
  write("perf.data", recording.file());
  write("pipe.data", recording.pipe());
  EXPECT_EQ(output_of("cat pipe.data | perfhost script -i - | md5sum"), expected);
  for (const std::string threads : {"1", "2", "7"})
    EXPECT_EQ(output_of("PERFHOST_THREADS=" + threads + " perfhost script | md5sum"), expected);
  expect_same_with_any_threads("report");
}

TEST_F(ManyCpus, SumsKeepATimelineExact) {
  const std::uint64_t start = std::ranges::min(periods).first;
  std::map<std::uint64_t, std::uint64_t> slots;
  for (const auto& [time, period] : periods) slots[(time - start) / 5'000'000] += period;
  Lines expected{"some are sums"};
  for (const auto& [slot, period] : slots) expected.push_back(fmt::format("{} {}", slot, period));
  EXPECT_EQ(lines_of("perfhost --plugin $BUILD/tests/threaded.so export --format timeline"),
            expected);
}

TEST_F(ManyCpus, APluginIsCalledFromOneThreadUnlessItAsks) {
  const std::string tool = "PERFHOST_THREADS=7 perfhost --plugin $BUILD/tests/threaded.so";
  const auto all = static_cast<long>(periods.size());
  EXPECT_EQ(samples_by("on_first_thread", "", tool), (Counts{{"yes", all}}));
  EXPECT_EQ(samples_by("odd_cpu", "", tool), samples_by("concurrent_odd_cpu", "", tool));
  expect_failure(tool + " report -s nosy", "a concurrent key on samples cannot ask about code");
  EXPECT_EQ(output_of(tool + " export --format counted"),
            fmt::format("{} samples, one by one, on one thread\n", all));
  EXPECT_EQ(output_of(tool + " export --format squares | tail -n 2"), "996004\n998001\n");
}

}  // namespace
}  // namespace perfhost::test
