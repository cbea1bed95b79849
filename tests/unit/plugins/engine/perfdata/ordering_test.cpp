#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "engine/perfdata/order_queue.hpp"
#include "engine/perfdata/time_merge.hpp"
#include "support/dice.hpp"

namespace perfhost::perfdata {
namespace {

constexpr auto native = kernel::ByteOrder::native;

// Rounds of records from some CPUs. Each round's are later than all of the round before the last.
class Ordering : public ::testing::TestWithParam<unsigned> {
 protected:
  Ordering() : dice(GetParam()) {
    events.add({{.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN}});
    for (std::uint64_t round = 1; round <= 12; ++round) {
      auto& bytes = rounds.emplace_back();
      for (unsigned cpu = 0; cpu <= GetParam() % 9; ++cpu) {
        std::uint64_t time = round * 1000 + dice.below(1000);
        for (std::uint32_t left = dice.below(900), tid = 1; left != 0; --left) {
          if (dice.one_in(200)) ++tid;
          bytes += record(tid, time += dice.below(3));
        }
      }
      kernel::for_each_record(
          bytes, [&](kernel::Record each) { by_time.push_back({time_of(each), each.data()}); });
    }
    std::ranges::stable_sort(by_time, {}, &TimedRecord::time);
  }

  // Its call chain may look like the start of another.
  std::string record(std::uint32_t tid, std::uint64_t time) {
    const std::uint32_t frames = dice.below(5);
    kernel::ByteWriter body;
    body.u32(tid).u32(tid).u64(time).u64(frames);
    for (std::uint32_t frame = 0; frame < frames; ++frame)
      body.u32(PERF_RECORD_SAMPLE).u16(0).u16(32);
    return kernel::make_record(dice.one_in(300) ? PERF_RECORD_COMM : PERF_RECORD_SAMPLE, 0,
                               body.bytes());
  }
  std::uint64_t time_of(kernel::Record each) const { return events.layout(0).time(each); }

  std::vector<TimedRecord> read(bool ends_cleanly) {
    OrderQueue queue(events, native);
    TimeMerge merge;
    std::vector<TimedRecord> taken;
    const auto release = [&](std::uint64_t time) {
      queue.release_up_to(time);
      for (std::vector<Stretch> slice; queue.has_released(); slice.clear()) {
        queue.take_slice(slice, ends_cleanly);
        merge.run(slice, events, native,
                  [&](std::size_t, TimedRecord each) { taken.push_back(each); });
      }
    };
    for (std::uint64_t round = 1; std::string_view rest : rounds) {
      while (!rest.empty()) {
        const kernel::Record next(rest.data(), native);
        const auto stretch = next.type() == PERF_RECORD_SAMPLE
                                 ? scan_stretch(rest, 0, events, native)
                                 : stretch_of({time_of(next), next.data()}, events, native);
        queue.push(stretch);
        rest.remove_prefix(stretch.size);
      }
      release(1000 * round++);
    }
    release(UINT64_MAX);
    return taken;
  }

  test::Dice dice;
  EventIndex events;
  std::deque<std::string> rounds;
  std::vector<TimedRecord> by_time;
};

TEST_P(Ordering, EqualsAStableSort) {
  EXPECT_TRUE(
      std::ranges::equal(read(true), by_time, {}, &TimedRecord::bytes, &TimedRecord::bytes));
}

TEST_P(Ordering, LooseSlicesKeepEverySampleOnItsSideOfEachOtherRecord) {
  const auto others_before = [](const std::vector<TimedRecord>& records) {
    std::map<const char*, int> counts;
    for (int others = 0; const auto& each : records) {
      counts[each.bytes] = others +=
          kernel::Record(each.bytes, native).type() != PERF_RECORD_SAMPLE ? 1 : 0;
    }
    return counts;
  };
  const auto taken = read(false);
  EXPECT_EQ(taken.size(), by_time.size());
  EXPECT_TRUE(others_before(taken) == others_before(by_time));
}

TEST_P(Ordering, AStretchThatIsFoundAtARecordsStartIsTheOneThatIsThere) {
  std::string all;
  for (const auto& round : rounds) all += round;
  std::set<const char*> starts;
  kernel::for_each_record(all, [&](kernel::Record each) { starts.insert(each.data()); });
  std::size_t true_ones = 0;
  for (int part = 0; part < 50; ++part) {
    const std::size_t position = dice.below(all.size());
    const auto bytes = std::string_view(all).substr(position, 1 + dice.below(20'000));
    for (const auto& found : find_stretches(bytes, position, events, native)) {
      ASSERT_LE(found.bytes + found.size, bytes.end());
      if (!starts.contains(found.bytes)) continue;
      ++true_ones;
      const auto there = scan_stretch({found.bytes, bytes.end()}, 0, events, native);
      EXPECT_EQ(std::tie(found.size, found.samples, found.last_time),
                std::tie(there.size, there.samples, there.last_time));
    }
  }
  EXPECT_GT(true_ones, 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Ordering, ::testing::Range(0U, 12U));

}  // namespace
}  // namespace perfhost::perfdata
