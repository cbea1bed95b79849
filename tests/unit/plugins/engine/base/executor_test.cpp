#include "engine/base/executor.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <latch>
#include <stdexcept>

#include "engine/base/parallel_sort.hpp"
#include "support/dice.hpp"

namespace perfhost {
namespace {

class Executors : public ::testing::TestWithParam<std::size_t> {
 protected:
  Executor executor{GetParam()};
};

TEST_P(Executors, VisitEachIndexOnce) {
  test::Dice dice(1);
  for (std::size_t round = 0; round < 100; ++round) {
    std::vector<int> visits(round < 3 ? round : dice.below(200));
    executor.for_each_index(visits.size(), [&](std::size_t index) { ++visits.at(index); });
    ASSERT_THAT(visits, ::testing::Each(1));
  }
}

TEST_P(Executors, FinishEveryIndexBeforeTheyThrow) {
  std::atomic<int> finished = 0;
  const auto job = [&](std::size_t index) {
    if (index % 10 == 3) throw std::range_error("bad index");
    ++finished;
  };
  EXPECT_THROW(executor.for_each_index(100, job), std::range_error);
  EXPECT_EQ(finished, 90);
}

TEST_P(Executors, ThrowToWhoeverWaitsForThatJob) {
  auto bad = executor.submit([] { throw std::range_error("bad job"); });
  auto good = executor.submit([] {});
  EXPECT_NO_THROW(executor.wait(good));
  EXPECT_THROW(executor.wait(bad), std::range_error);
}

TEST_P(Executors, LetJobsWaitForJobs) {
  std::atomic<int> leaves = 0;
  executor.for_each_index(8, [&](std::size_t) {
    auto inner =
        executor.submit([&] { executor.for_each_index(8, [&](std::size_t) { ++leaves; }); });
    executor.wait(inner);
  });
  EXPECT_EQ(leaves, 64);
}

TEST_P(Executors, FinishInOrderOnTheThreadThatDidTheJob) {
  PerThread<std::size_t> made(executor);
  std::vector<std::size_t> finished;
  executor.for_each_in_order(
      500, [&](std::size_t index) { made.own() = index; },
      [&](std::size_t) { finished.push_back(made.own()); });
  EXPECT_EQ(finished.size(), 500);
  EXPECT_EQ(std::ranges::adjacent_find(finished, std::greater_equal()), finished.end());
}

TEST_P(Executors, FinishNothingAfterAFailure) {
  std::size_t finished = 0;
  const auto job = [](std::size_t index) {
    if (index >= 40) throw std::range_error(std::to_string(index));
  };
  EXPECT_THAT([&] { executor.for_each_in_order(100, job, [&](std::size_t) { ++finished; }); },
              ::testing::ThrowsMessage<std::range_error>("40"));
  EXPECT_EQ(finished, 40);
}

TEST_P(Executors, SortStably) {
  test::Dice dice(2);
  for (const std::size_t count : {0U, 1U, 4097U, 30'000U}) {
    std::vector<std::pair<std::uint32_t, std::size_t>> values;
    while (values.size() < count) values.emplace_back(dice.below(100), values.size());
    sort_in_parallel(executor, values,
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    EXPECT_TRUE(std::ranges::is_sorted(values)) << count;
  }
}

TEST_P(Executors, DelegateEachIndex) {
  std::vector<int> visits(50);
  executor.delegate_each_index(visits.size(), [&](std::size_t index) {
    visits.at(index) = (executor.own_lane() != 0) == (GetParam() != 0) ? 1 : 2;
  });
  EXPECT_THAT(visits, ::testing::Each(1));
}

INSTANTIATE_TEST_SUITE_P(Threads, Executors, ::testing::Values(0, 1, 4));

TEST(Executor, WithoutThreadsRunsInOrderAndOnlyWhatIsAwaited) {
  std::string order;
  {
    Executor executor(0);
    executor.run_in_background([&] { order += 'x'; });
    executor.submit([&] { order += 'b'; });
    auto awaited = executor.submit([&] { order += 'c'; });
    executor.submit([&] { order += 'y'; });
    executor.submit([&] { order += 'a'; }, Executor::Place::first);
    EXPECT_EQ(order, "");
    executor.wait(awaited);
  }
  EXPECT_EQ(order, "abc");
}

TEST(Executor, RunsAsManyJobsAtOnceAsItHasThreads) {
  std::latch all_running(4);
  std::atomic<int> met = 0;
  Executor(4).for_each_index(4, [&](std::size_t) {
    all_running.arrive_and_wait();
    ++met;
  });
  EXPECT_EQ(met, 4);
}

TEST(Executor, ThreadsTakeFaultsButNoSignalsFromOutside) {
  const auto blocks = [](int signal) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return sigismember(&blocked, signal) == 1;
  };
  const bool blocked_before = blocks(SIGTERM);
  start_thread([&](const std::stop_token&) {
    EXPECT_TRUE(blocks(SIGTERM));
    EXPECT_FALSE(blocks(SIGBUS));
  }).join();
  EXPECT_EQ(blocks(SIGTERM), blocked_before);
}

}  // namespace
}  // namespace perfhost
