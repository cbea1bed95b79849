// Small recordings must stay cheap. A clock would make these tests flaky, so none reads one.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class Growth : public Sandbox {
 protected:
  // The most that the command had in memory at once.
  long megabytes_of(const std::string& command) const {
    return std::stol(
               output_of("/usr/bin/python3 -c 'import resource, subprocess, sys\n"
                         "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)\n"
                         "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' " +
                         command)) /
           1024;
  }

  // Each child maps a file of its own, and is sampled there and in what it inherited.
  void write_forks(std::uint32_t children) const {
    constexpr std::uint64_t mappings = 4000;
    constexpr std::uint64_t page = 0x1000;
    SyntheticRecording recording;
    recording.name(0, 1, "server");
    for (std::uint64_t index = 1; index <= mappings; ++index)
      recording.map(1, 1, index * page, page, "/missing/inherited");
    for (std::uint32_t pid = 2; pid < 2 + children; ++pid) {
      const std::uint64_t time = 10ULL * pid;
      const std::uint64_t replaced = 1 + pid % mappings;
      recording.fork(time, pid, pid, 1);
      recording.map(time + 1, pid, replaced * page, page, "/missing/own");
      recording.sample({.time = time + 2, .ip = replaced * page, .pid = pid});
      recording.sample({.time = time + 3, .ip = (1 + (pid - 1) % mappings) * page, .pid = pid});
    }
    write("perf.data", recording.file());
  }

  static constexpr std::uint32_t renames = 30'000;

  void write_renames() const {
    SyntheticRecording recording;
    recording.function(0x1000, "work");
    for (std::uint64_t index = 0; index < renames; ++index) {
      const std::uint64_t time = 10'000 * (index + 1);
      recording.name(time, 1, fmt::format("job-{}", index));
      recording.sample({.time = time + 1, .ip = 0x1000, .period = 1000, .in_kernel = true});
    }
    write("perf.data", recording.file());
  }
};

// Copies of the mappings would take 900 MB.
TEST_F(Growth, ChildrenShareTheirParentsMappings) {
  for (const std::string command : {"perfhost report", "perfhost script"}) {
    write_forks(1);
    const long for_one = megabytes_of(command);
    write_forks(5000);
    EXPECT_LT(megabytes_of(command) - for_one, 100) << command;
  }
  EXPECT_EQ(samples_by("dso"), (Counts{{"inherited", 5000}, {"own", 5000}}));
}

TEST_F(Growth, EachSampleHasTheNameThatItsThreadHadThen) {
  write_renames();
  const auto lines = lines_of("perfhost export --format folded | sort -V");
  ASSERT_EQ(lines.size(), renames);
  for (std::uint32_t index = 0; index < renames; ++index) {
    ASSERT_THAT(lines[index], ::testing::StartsWith(fmt::format("job-{};work", index)));
  }
}

TEST_F(Growth, EachNameOfAThreadHasATrackOfItsOwn) {
  write_renames();
  const auto trace = nlohmann::json::parse(output_of("perfhost export --format trace-event"));
  std::map<long, std::string> tracks;
  std::vector<long> sampled;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("name") == "thread_name") tracks[event.at("tid")] = event.at("args").at("name");
    if (event.at("name") == "work") sampled.push_back(event.at("tid"));
  }
  ASSERT_EQ(sampled.size(), renames);
  std::set<std::string> names;
  for (const long track : sampled) names.insert(tracks.at(track));
  EXPECT_EQ(names.size(), renames);
  EXPECT_THAT(tracks.at(1), HasSubstr(fmt::format("job-{}", renames - 1))) << "the real id";
}

}  // namespace
}  // namespace perfhost::test
