// Random recordings, whose truth is the list that they were made from.
#include <algorithm>
#include <random>
#include <span>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class AnyRecording : public Sandbox, public ::testing::WithParamInterface<unsigned> {
 protected:
  AnyRecording() : random(GetParam()) {
    for (std::uint64_t time = 1; time <= 6000; ++time) {
      SyntheticSample sample{.time = time, .ip = function(), .period = time, .in_kernel = true};
      sample.pid = 1 + random() % 4;
      sample.event = random() % 2;
      for (auto depth = random() % 6; depth != 0; --depth) sample.callers.push_back(function() + 1);
      samples.push_back(sample);
      truth.push_back("task" + std::to_string(sample.pid) + " " + std::to_string(time) + " " +
                      (sample.event == 0 ? "cpu-clock:" : "faults:"));
    }
    write("perf.data", in_rounds_of(100).file());
  }

  std::uint64_t function() { return 0x1000 * (1 + random() % 20); }

  SyntheticRecording in_rounds_of(std::size_t size) {
    SyntheticRecording recording;
    recording.event_names = {"cpu-clock", "faults"};
    recording.with_stacks = true;
    recording.big_endian = GetParam() % 2 == 0;
    for (std::uint32_t pid = 1; pid <= 4; ++pid)
      recording.name(0, pid, "task" + std::to_string(pid));
    for (std::uint64_t each = 1; each <= 20; ++each)
      recording.function(0x1000 * each, "f" + std::to_string(each));
    for (std::size_t start = 0; start < samples.size(); start += size) {
      const auto part = std::span(samples).subspan(start, std::min(size, samples.size() - start));
      std::vector round(part.begin(), part.end());
      std::ranges::shuffle(round, random);
      for (const auto& sample : round) recording.sample(sample);
      recording.end_round();
    }
    return recording;
  }

  std::string views(const std::string& start, const std::string& input) const {
    return output_of(start + "perfhost script -i " + input + " && " + start +
                     "perfhost report -i " + input);
  }

  const std::string script = "perfhost script -F comm,period,event";
  std::minstd_rand random;
  std::vector<SyntheticSample> samples;
  Lines truth;
};

TEST_P(AnyRecording, IsTheSameWhenWrittenAndReadAgain) {
  EXPECT_EQ(lines_of(script), truth);
  output_of("perfhost inject -i perf.data -o - | perfhost inject -i - -o copy.data");
  EXPECT_EQ(lines_of(script + " -i copy.data"), truth);
  EXPECT_TRUE(views("", "copy.data") == views("", "perf.data"));
}

TEST_P(AnyRecording, IsTheSameWithMoreThreadsThanCpus) {
  const auto expected = views("PERFHOST_THREADS=1 ", "perf.data");
  for (const std::string count : {"2", "7", "64"})
    EXPECT_TRUE(views("PERFHOST_THREADS=" + count + " ", "perf.data") == expected) << count;
}

TEST_P(AnyRecording, IsTheSameInBatchesOfAnySizeAndWithAnyThreads) {
  const auto expected = views("PERFHOST_THREADS=1 ", "perf.data");
  for (const std::size_t size : {std::size_t{1}, 2 + random() % 500, samples.size()}) {
    write("other.data", in_rounds_of(size).pipe());
    EXPECT_TRUE(views("dd status=none if=other.data bs=" + std::to_string(7 + random() % 5000) +
                          " | PERFHOST_THREADS=" + std::to_string(1 + random() % 8) + " ",
                      "-") == expected)
        << size;
  }
}

TEST_P(AnyRecording, CutAnywhereGivesItsFirstSamples) {
  const auto whole = in_rounds_of(1).pipe();
  std::size_t fewest = 0;
  for (std::size_t size = 5000; size < whole.size(); size += random() % 100'000) {
    write("cut.data", whole.substr(0, size));
    const auto lines = lines_of(script + " -i cut.data");
    ASSERT_GE(lines.size(), fewest);
    EXPECT_EQ(lines, Lines(truth.begin(), truth.begin() + std::ssize(lines)));
    fewest = lines.size();
  }
  EXPECT_GT(fewest, samples.size() / 2);
}

INSTANTIATE_TEST_SUITE_P(Seeds, AnyRecording, ::testing::Range(1U, 5U));

}  // namespace
}  // namespace perfhost::test
