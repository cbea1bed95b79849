#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "engine/perfdata/order_queue.hpp"

namespace perfhost {
namespace {

using perfdata::TimedRecord;

TEST(OrderQueue, EqualsAStableSortWhateverTheRunsAndBatches) {
  const std::string identities(100'000, '\0');
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    perfdata::OrderQueue queue;
    std::vector<TimedRecord> pushed;
    std::vector<const char*> taken;
    const auto release = [&](std::uint64_t time) {
      queue.release_up_to(time);
      std::vector<TimedRecord> batch;
      do {
        queue.take(batch, 1 + random() % 50);
        for (const auto& record : batch) taken.push_back(record.bytes);
      } while (!batch.empty());
    };
    // Each round's records are later than all of the round before the last.
    for (std::uint64_t round = 1; round <= 20; ++round) {
      for (unsigned cpu = 0; cpu <= seed % 9; ++cpu) {
        std::uint64_t time = round * 100 + random() % 100;
        for (auto left = random() % 200; left != 0; --left) {
          pushed.push_back({time += random() % 2, &identities.at(pushed.size())});
          queue.push(pushed.back());
        }
      }
      release(round * 100);
    }
    release(UINT64_MAX);
    std::ranges::stable_sort(pushed, {}, &TimedRecord::time);
    EXPECT_TRUE(std::ranges::equal(taken, pushed, {}, {}, &TimedRecord::bytes)) << "seed " << seed;
  }
}

TEST(OrderQueue, RelaxedKeepsEveryRecordOnItsSideOfEachBarrier) {
  const std::string identities(4000, '\0');
  std::mt19937 random(1);
  perfdata::OrderQueue queue(true);
  std::vector<TimedRecord> pushed;
  const auto is_barrier = [&](const char* bytes) { return (bytes - identities.data()) % 97 == 0; };
  for (std::uint64_t time = 0; pushed.size() < identities.size(); time += random() % 3) {
    if (pushed.size() % 1000 == 0) time = 0;
    const TimedRecord record{time, &identities[pushed.size()]};
    pushed.push_back(record);
    is_barrier(record.bytes) ? queue.push_barrier(record) : queue.push(record);
  }
  queue.release_up_to(UINT64_MAX);
  std::vector<TimedRecord> taken;
  for (std::vector<TimedRecord> batch; queue.take(batch, 64), !batch.empty();) {
    taken.insert(taken.end(), batch.begin(), batch.end());
  }
  const auto barriers_before = [&](const std::vector<TimedRecord>& records) {
    std::map<const char*, int> counts;
    int barriers = 0;
    for (const auto& record : records)
      counts[record.bytes] = barriers += is_barrier(record.bytes) ? 1 : 0;
    return counts;
  };
  std::ranges::stable_sort(pushed, {}, &TimedRecord::time);
  EXPECT_EQ(taken.size(), pushed.size());
  EXPECT_TRUE(barriers_before(taken) == barriers_before(pushed));
}

}  // namespace
}  // namespace perfhost
