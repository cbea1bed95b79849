#include "engine/model/process_history.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "support/dice.hpp"

namespace perfhost::model {
namespace {

// The file at each address of a small process.
using Files = std::array<FileId, 16>;

Files files_of(const Process& process) {
  Files files;
  for (std::size_t address = 0; address < files.size(); ++address) {
    if (const auto* found = process.find(address)) files.at(address) = found->file;
  }
  return files;
}

// Tells the same random story to a history and to plain tables, which keep a copy of every moment.
// There are so few ids that each is reused often.
class Story {
 public:
  static constexpr std::int32_t last_pid = 6;
  static constexpr std::int32_t worker = 100;  // Added to a pid, gives its second thread.
  static constexpr std::uint64_t length = 400;

  Story(unsigned seed, bool keeps_past) : dice_(seed) {
    if (keeps_past) history.keep_past();
    moments.emplace_back();
    for (std::int32_t pid = 1; pid <= last_pid; ++pid) fork(pid, 0, 0);
  }

  void advance() {
    const std::uint64_t time = moments.size();
    moments.push_back(moments.back());
    const auto pid = any_pid();
    const auto tid = dice_.one_in(3) ? pid + worker : pid;
    const auto action = dice_.below(8);
    if (action == 0) {
      fork(pid, (pid + any_pid() % (last_pid - 1)) % last_pid + 1, time);
    } else if (action == 1) {
      history.begin_exec(history.task(pid, pid), time);
      history.finish_exec(history.task(pid, pid), time);
      moments.back()[pid] = {};
    } else if (action < 4) {
      const auto& name = lives[life_of[tid]] = "name" + std::to_string(dice_.below(4));
      history.rename(pid, tid, name);
    } else {
      const std::size_t start = dice_.below(12);
      const std::size_t end = start + 1 + dice_.below(4);
      const FileId file(dice_.one_in(4) ? 0 : time);
      history.map(history.task(pid, tid), start, {.end = end, .file = file}, time);
      std::fill_n(moments.back()[pid].begin() + start, end - start, file);
    }
    sightings.push_back({history.task(pid, tid).thread, life_of[tid], lives[life_of[tid]]});
  }

  void expect_past() const {
    for (std::uint64_t time = 0; time < moments.size(); ++time) {
      for (const auto& [pid, files] : moments[time]) {
        const auto states = history.states_from(pid, time);
        ASSERT_FALSE(states.empty());
        ASSERT_EQ(files_of(states.front().process), files) << "pid " << pid << " at " << time;
        ASSERT_TRUE(states.size() == 1 || states[1].start > time);
        ASSERT_EQ(files_of(states.back().process), moments.back().at(pid));
      }
    }
  }

  struct Sighting {
    ThreadId thread;
    std::size_t life;
    std::string name;
  };

  Catalog catalog;
  ProcessHistory history{catalog};
  std::vector<std::map<std::int32_t, Files>> moments;      // By time.
  std::vector<std::string> lives{"swapper"};               // The last name of each thread.
  std::map<std::int32_t, std::size_t> life_of = {{0, 0}};  // By tid.
  std::vector<Sighting> sightings;

 private:
  std::int32_t any_pid() { return static_cast<std::int32_t>(1 + dice_.below(last_pid)); }

  void fork(std::int32_t pid, std::int32_t parent, std::uint64_t time) {
    history.exit(pid + worker);
    history.exit(pid);
    history.fork({pid, parent, pid, parent}, time, true);
    history.fork({pid, pid, pid + worker, pid}, time, true);
    moments.back()[pid] = parent == 0 ? Files() : moments.back().at(parent);
    const auto name = lives[life_of[parent]];
    for (const auto tid : {pid, pid + worker}) {
      life_of[tid] = lives.size();
      lives.push_back(name);
    }
  }

  test::Dice dice_;
};

TEST(ProcessHistory, ThePresentEqualsPlainTables) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Story story(seed, seed % 2 == 0);
    while (story.moments.size() < Story::length) {
      story.advance();
      for (const auto& [pid, files] : story.moments.back()) {
        ASSERT_EQ(files_of(*story.history.find_process(pid)), files);
        for (const auto tid : {pid, pid + Story::worker}) {
          const auto& task = *story.history.find_task(tid);
          ASSERT_EQ(task.process.get(), story.history.find_process(pid));
          ASSERT_EQ(story.catalog.threads[task.thread].name, story.lives[story.life_of[tid]]);
        }
      }
    }
  }
}

TEST(ProcessHistory, AThreadKeepsItsNameOfThenAndKnowsItsLatest) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    Story story(seed, false);
    while (story.moments.size() < Story::length) story.advance();
    for (const auto& [thread, life, name] : story.sightings) {
      ASSERT_EQ(story.catalog.threads[thread].name, name);
      ASSERT_EQ(story.catalog.latest_name(thread), story.lives[life]);
    }
  }
}

TEST(ProcessHistory, ProcessesOfOneVersionHaveTheSameMappings) {
  Story story(1, false);
  std::map<std::uint32_t, Files> by_version;
  while (story.moments.size() < Story::length) {
    story.advance();
    for (const auto& [pid, files] : story.moments.back()) {
      const auto version = story.history.find_process(pid)->version;
      ASSERT_EQ(by_version.try_emplace(version, files).first->second, files);
    }
  }
}

TEST(ProcessHistory, ThePastEqualsACopyOfEachMomentOnSeveralThreads) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    Story story(seed, true);
    while (story.moments.size() < Story::length) story.advance();
    EXPECT_TRUE(story.history.states_from(999, 0).empty());
    std::array<std::jthread, 3> readers;
    for (auto& reader : readers) reader = std::jthread([&] { story.expect_past(); });
  }
}

class SmallHistory : public ::testing::Test {
 protected:
  void start_and_end_processes(std::int32_t count) {
    for (std::int32_t pid = 10; pid < 10 + count; ++pid) {
      history.fork({pid, 1, pid, 1}, 1, true);
      history.exit(pid);
    }
  }

  Catalog catalog;
  ProcessHistory history{catalog};
};

TEST_F(SmallHistory, TheOldProgramShowsUntilAnExecHasFinished) {
  auto& task = history.task(1, 1);
  history.map(task, 0, {.end = 2, .file = FileId(1)}, 1);
  history.begin_exec(task, 2);
  history.map(task, 1, {.end = 3, .file = FileId(2)}, 3);
  EXPECT_EQ(files_of(*task.process), (Files{FileId(1), FileId(2), FileId(2)}));
  history.finish_exec(task, 4);
  EXPECT_EQ(files_of(*task.process), (Files{unknown_file, FileId(2), FileId(2)}));
  EXPECT_EQ(task.process->life.program_start, 2);
}

TEST_F(SmallHistory, AProcessFromBeforeTheRecordingInheritsNoMappings) {
  history.map(history.task(1, 1), 0, {.end = 2, .file = FileId(1)}, 0);
  EXPECT_EQ(files_of(*history.fork({2, 1, 2, 1}, 0, false).process), Files());
}

TEST_F(SmallHistory, ForgetsOnlyThoseThatEndedLongAgo) {
  history.fork({2, 1, 2, 1}, 1, true);
  history.exit(2);
  history.fork({2, 1, 2, 1}, 2, true);
  start_and_end_processes(10'000);
  EXPECT_EQ(history.find_task(10), nullptr);
  EXPECT_EQ(history.find_process(10), nullptr);
  EXPECT_NE(history.find_task(10'009), nullptr);
  EXPECT_NE(history.find_task(2), nullptr) << "its id was reused";
  EXPECT_EQ(catalog.threads[history.task(10, 10).thread].name, ":10");
}

TEST_F(SmallHistory, ForgetsNobodyIfItKeepsThePast) {
  history.keep_past();
  start_and_end_processes(10'000);
  EXPECT_NE(history.find_task(10), nullptr);
  EXPECT_EQ(history.states_from(10, 5).size(), 1);
}

TEST_F(SmallHistory, TimeSlicesEqualASearchFromTheStart) {
  test::Dice dice(1);
  history.keep_past();
  std::array<std::vector<TimeSlice>, 3> by_cpu;
  for (std::uint64_t time = 10; time < 500; time += dice.below(4)) {
    const auto cpu = static_cast<std::int32_t>(dice.below(by_cpu.size()));
    const auto tid = static_cast<std::int32_t>(dice.below(1000));
    history.add_time_slice(cpu, by_cpu.at(cpu).emplace_back(TimeSlice{tid / 2, tid, time}));
  }
  for (std::int32_t cpu = 0; cpu < std::ssize(by_cpu); ++cpu) {
    for (std::uint64_t time = 0; time < 510; ++time) {
      auto expected = by_cpu.at(cpu).front();
      for (const auto& slice : by_cpu.at(cpu)) expected = slice.start <= time ? slice : expected;
      const auto found = history.time_slice_at(cpu, -1, time);
      ASSERT_EQ(std::tie(found.pid, found.tid, found.start),
                std::tie(expected.pid, expected.tid, expected.start));
    }
  }
}

TEST_F(SmallHistory, AGapBetweenSwitchesIsTheNextThreads) {
  history.add_time_slice(0, {.start = 10, .has_begun = false});
  history.add_time_slice(0, {7, 8, 20});
  EXPECT_EQ(history.time_slice_at(0, -1, 15).tid, 8);
}

TEST_F(SmallHistory, ACpuWithoutSwitchesRunsTheGivenThread) {
  history.task(7, 8);
  EXPECT_EQ(history.time_slice_at(0, 8, 5).pid, 7);
  EXPECT_EQ(history.time_slice_at(0, 9, 5).pid, 9);
}

}  // namespace
}  // namespace perfhost::model
